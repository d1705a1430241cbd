"""A twin of `store.js` in Python, for AppTest, which runs no JavaScript."""

import base64
import json
import zlib
from pathlib import Path

from streamlit.components.v2.bidi_component.main import _make_trigger_id

from tests.ui.driver import App

RELEASED = Path(__file__).parents[1] / "core/project/files/three-tables-browser.json"


def order_of(app):
    """The page's latest order, and the parts that it encloses, still compressed."""
    line, _, rest = app.at.get("bidi_component")[0].proto.bytes.partition(b"\n")
    order, parts = json.loads(line), {}
    for digest, size in order["enclosed"]:
        parts[digest], rest = rest[:size], rest[size:]
    return order, parts


def answer(app, **said):
    events = [{"event": "answer", "value": {"session": order_of(app)[0]["session"], **said}}]
    states = app.at._tree.get_widget_states()
    trigger = _make_trigger_id(app.at.get("bidi_component")[0].proto.id, "events")
    states.widgets.add(id=trigger, json_trigger_value=json.dumps(events))
    app.at._run(states)
    assert not app.at.exception, app.at.exception[0].stack_trace
    return app


class Browser:
    def __init__(self, room=10**9):
        self.copies, self.parts, self.tab, self.room, self.clock = {}, {}, None, room, 2 * 10**12

    @classmethod
    def of_the_release(cls):
        browser, kept = cls(), json.loads(RELEASED.read_text())
        browser.copies = {copy["id"]: copy | {"version": 1} for copy in kept["copies"]}
        browser.parts = {name: base64.b64decode(raw) for name, raw in kept["parts"].items()}
        return browser

    @property
    def names(self):
        return sorted(copy["name"] for copy in self.copies.values())

    def contents(self, copy=None):
        """All the bytes of one copy, or of the whole store."""
        names = copy["parts"] if copy else self.parts
        return b"".join(zlib.decompress(self.parts[name]) for name in names)

    def visit(self, page="upload", **query):
        return self.settle(App(page, browser_copy=True, **query))

    def settle(self, app):
        """Obey the page's orders until there is no news."""
        for _ in range(50):
            order, parts = order_of(app)
            said = self.obey(order, parts)
            is_routine = all(
                keep["was_stored"] and keep["copy"]["id"] == order["tab"]["id"] in said["stored"]
                for keep in order["keep"]
            )
            has_news = order["fetch"] or order["forget"] or order["known"] != sorted(self.copies)
            if is_routine and not has_news:
                return app
            answer(app, **said)
        raise AssertionError("the page and the browser never agree")

    def obey(self, order, parts):
        said = {"stored": {}, "failed": {}, "changed_elsewhere": [], "missing": []}
        said |= {"last": self.tab, "forgotten": order["forget"]}
        if fetch := order["fetch"]:
            copy = self.copies[fetch["id"]]
            data = b"".join(self.parts[name] for name in copy["parts"])[fetch["offset"] :]
            said["piece"] = fetch | {
                "stamp": copy["stamp"],
                "sizes": [[name, len(self.parts[name])] for name in copy["parts"]],
                "data": base64.b64encode(data[: fetch["size"]]).decode(),
            }
        self.tab = order["tab"] or self.tab
        new = {keep["copy"]["id"] for keep in order["keep"]}
        for key, copy in list(self.copies.items()):
            if {key, copy["table"]} & set(order["forget"]) and key not in new:
                del self.copies[key]
        self._drop_unused_parts()
        for keep in order["keep"]:
            self._store(keep, parts, order, said)
        return said | {"copies": sorted(self.copies.values(), key=lambda copy: -copy["used"])}

    def _store(self, keep, parts, order, said):
        copy, old = keep["copy"], self.copies.get(keep["copy"]["id"])
        is_same = old and old["stamp"] == copy["stamp"]
        absent = [name for name in keep["parts"] if name not in self.parts]
        if not old and keep["was_stored"]:
            said["failed"][copy["id"]] = "removed"
        elif old and not (
            is_same or old["writer"] == order["session"] or old["stamp"] == keep["base"]
        ):
            said["changed_elsewhere"].append(copy["id"])
        elif missing := [name for name in absent if name not in parts]:
            said["missing"] += missing
        elif not old and len(self.copies) >= self.room:
            said["failed"][copy["id"]] = "full"
        else:
            self.clock += 2
            is_current = copy["id"] == order["tab"]["id"]
            used = self.clock if is_current else copy["used"] or (old or {}).get("used", 1)
            writer = old["writer"] if is_same else order["session"]
            self.parts |= {name: parts[name] for name in absent}
            self.copies[copy["id"]] = copy | {
                "parts": keep["parts"],
                "used": used,
                "writer": writer,
            }
            self._drop_unused_parts()
            said["stored"][copy["id"]] = copy["stamp"]

    def _drop_unused_parts(self):
        needed = {name for copy in self.copies.values() for name in copy["parts"]}
        self.parts = {name: raw for name, raw in self.parts.items() if name in needed}
