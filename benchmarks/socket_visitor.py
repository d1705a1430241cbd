"""A visitor who speaks Streamlit's protocol, and so costs the cores no browser."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import requests
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 600


class SocketVisitor:
    """Each action returns once the page has been drawn. `overhear` gets all that is received."""

    def __init__(self, socket: Any, address: str, overhear: Callable[[bytes], None]) -> None:
        self.socket, self.address, self.overhear = socket, address, overhear
        self.page, self.page_hash, self.session_id = "", "", ""
        self.faults: list[str] = []
        #: By place on the page: each element's kind, the element, and the fragment that drew it.
        self.elements: dict[tuple[int, ...], tuple[str, Any, str]] = {}
        #: The seconds between the runs of each fragment that asks to be run again.
        self.timers: dict[str, float] = {}
        self._run()
        store, fragment = self.find("bidi_component", "browser_store")
        session = json.loads(store.bytes.split(b"\n")[0])["session"]
        no_copy = json.dumps({"answer": {"session": session}})
        self._run(WidgetState(id=store.id, json_value=no_copy), fragment=fragment)

    def find(self, kind: str, name: str = "") -> tuple[Any, str]:
        """The element whose key or label is `name`, and its fragment. Raises LookupError."""
        for own_kind, element, fragment in self.elements.values():
            if own_kind == kind and (
                not name or element.id.endswith(f"-{name}") or name == getattr(element, "label", "")
            ):
                return element, fragment
        raise LookupError(f"The page {self.page!r} has no {kind} {name}")

    def shows(self, text: str) -> bool:
        return any(text in getattr(element, "body", "") for _, element, _ in self.elements.values())

    def go(self, page: str) -> None:
        self.page, self.page_hash = "" if page == "upload" else page, ""
        self._run()

    def press(self, label: str) -> None:
        button, fragment = self.find("button", label)
        self._run(WidgetState(id=button.id, trigger_value=True), fragment=fragment)

    def pick(self, label: str, option: str) -> None:
        box, fragment = self.find("selectbox", label)
        self._run(WidgetState(id=box.id, string_value=option), fragment=fragment)

    def choose(self, label: str, option: str) -> None:
        self._set(*self.find("button_group", label), option)

    def type(self, label: str, text: str) -> None:
        box, fragment = self.find("text_input", label)
        self._run(WidgetState(id=box.id, string_value=text), fragment=fragment)

    def slide(self, share: float) -> None:
        slider, fragment = self.find("slider")
        self._set(slider, fragment, slider.options[int(share * len(slider.options))])

    def click_node(self, number: int) -> None:
        tree, fragment = self.find("bidi_component", "tree")
        click = json.dumps([{"event": "clicked", "value": {"id": number}}])
        state = WidgetState(id=_make_trigger_id(tree.id, "events"), json_trigger_value=click)
        self._run(WidgetState(id=tree.id, json_value="{}"), state, fragment=fragment)

    def upload(self, name: str, raw: bytes) -> None:
        self.go("upload")
        self.drop("Drop your table here", name, raw)

    def drop(self, label: str, name: str, raw: bytes) -> None:
        """Give a file to the box with this label."""
        message = BackMsg()
        message.file_urls_request.session_id = self.session_id
        message.file_urls_request.file_names.append(name)
        self.socket.send(message.SerializeToString())
        while not (urls := self._receive().file_urls_response.file_urls):
            pass
        with requests.Session() as web:
            web.trust_env = False
            web.get(f"{self.address}/_stcore/health")
            token = {"X-Xsrftoken": str(web.cookies["_streamlit_xsrf"])}
            url = self.address + urls[0].upload_url
            web.put(url, files={"file": (name, raw)}, headers=token).raise_for_status()
        state = WidgetState(id=self.find("file_uploader", label)[0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(raw), file_id=urls[0].file_id, file_urls=urls[0]
        )
        self._run(state)

    def think(self, seconds: float) -> None:
        """Meanwhile the page's timers run, as they would in a browser."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            wait, fragment = min([(left, ""), *((s, name) for name, s in self.timers.items())])
            time.sleep(wait)
            if fragment:
                self._run(fragment=fragment, by_timer=True)

    def _set(self, widget: Any, fragment: str, option: str) -> None:
        state = WidgetState(id=widget.id)
        state.string_array_value.data.append(option)
        self._run(state, fragment=fragment)

    def _run(self, *states: WidgetState, fragment: str = "", by_timer: bool = False) -> None:
        message = BackMsg()
        run = message.rerun_script
        run.page_name, run.fragment_id, run.is_auto_rerun = self.page, fragment, by_timer
        run.page_script_hash = self.page_hash
        run.widget_states.widgets.extend(states)
        self.socket.send(message.SerializeToString())
        while True:
            reply = self._receive()
            is_end = reply.WhichOneof("type") == "script_finished"
            if is_end and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    def _receive(self) -> ForwardMsg:
        raw = self.socket.recv(PATIENCE)
        self.overhear(raw)
        reply = ForwardMsg.FromString(raw)
        if reply.HasField("new_session"):
            self.session_id = reply.new_session.initialize.session_id
            if not reply.metadata.run.fragment_ids:
                self.elements, self.timers = {}, {}
        elif reply.HasField("navigation"):
            self.page_hash = reply.navigation.page_script_hash
        elif reply.HasField("auto_rerun"):
            self.timers[reply.auto_rerun.fragment_id] = reply.auto_rerun.interval
        elif kind := reply.delta.new_element.WhichOneof("type"):
            element = getattr(reply.delta.new_element, kind)
            self.elements[tuple(reply.metadata.delta_path)] = kind, element, reply.delta.fragment_id
            if kind == "exception":
                self.faults.append(f"{element.type}: {element.message}")
            elif kind == "alert" and element.format == element.ERROR:
                self.faults.append(element.body)
        return reply


@contextmanager
def visiting(address: str, overhear: Callable[[bytes], None]) -> Iterator[SocketVisitor]:
    stream = f"ws{address.removeprefix('http')}/_stcore/stream"
    with connect(stream, max_size=None, proxy=None, ping_interval=None) as socket:
        yield SocketVisitor(socket, address, overhear)
