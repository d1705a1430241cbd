"""A visitor in stock Firefox, which Playwright does not support. It speaks WebDriver BiDi."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

#: The seconds that any one thing may take. The first tree waits for the compiler.
PATIENCE = 240
#: Firefox reaches no other host: its services are off, and so is looking up any name.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # Fewer processes, and downloads that ask nothing.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,
}
#: For the expressions that tests send. The tree view is in a shadow root.
_HELPERS = """
  const roots = () => [document, ...[...document.querySelectorAll(".stBidiComponent, .stBidiComponent *")]
    .map((each) => each.shadowRoot).filter(Boolean)];
  const find = (selector, text = "") => roots().flatMap((root) => [...root.querySelectorAll(selector)])
    .find((each) => each.textContent.includes(text) && !each.closest("[data-stale=true]"));
  const isIdle = () => find("html:not([data-click-held]) .stApp[data-test-script-state=notRunning]");
"""  # noqa: E501


def firefox_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def eventually(attempt, what):
    """Return the first true value that `attempt` gives."""
    until = time.monotonic() + PATIENCE
    while not (found := attempt()):
        assert time.monotonic() < until, f"Waited in vain for {what}"
        time.sleep(0.2)
    return found


@contextmanager
def firefox_visitor(folder):
    """Yield a visitor whose profile, home and downloads are all in this empty folder."""
    profile, downloads, log = folder / "profile", folder / "downloads", folder / "firefox.log"
    profile.mkdir()
    downloads.mkdir()
    preferences = _PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    # As root, Firefox refuses to start in a home that another user owns.
    own = {name: value for name, value in os.environ.items() if not name.startswith(("XDG", "XAU"))}
    own |= {"HOME": str(folder), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [firefox_path(), *flags], env=own, stdout=output, stderr=subprocess.STDOUT
        )

    def listening():
        said = log.read_text(errors="replace")
        assert process.poll() is None, f"Firefox stopped: {said}"
        return re.search(r"BiDi listening on (ws://\S+)\n", said)

    try:
        address = eventually(listening, "Firefox to start")[1]
        options = {"proxy": None, "max_size": None, "ping_interval": None}
        with connect(f"{address}/session", open_timeout=PATIENCE, **options) as socket:
            yield FirefoxVisitor(socket, downloads)
    finally:
        process.kill()  # Its other processes end with it.
        process.wait()


class FirefoxVisitor:
    def __init__(self, socket, downloads):
        self._socket, self._numbers, self._downloads = socket, count(), downloads
        #: The errors that the page's scripts threw.
        self.faults = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1366, "height": 768}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if reply.get("params", {}).get("type") == "javascript":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        """Return the value of a JavaScript expression, in the form that BiDi gives it."""
        reply = self.send(
            "script.evaluate",
            expression=f"(async () => {{ {_HELPERS} return {expression}; }})()",
            target={"context": self.tab},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]

    def wait_for(self, selector, text=""):
        """Return a reference to the first such element, once it is there and the page is idle."""
        wanted = f"find({json.dumps(selector)}, {json.dumps(text)})"

        def found():
            fault = self.evaluate("find('.stException')?.textContent").get("value")
            assert not fault
            return self.evaluate(f"isIdle() && {wanted}").get("sharedId")

        return {"sharedId": eventually(found, wanted)}

    def open(self, address):
        self.send("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", context=self.tab, wait="complete")

    def click(self, selector, text=""):
        """Click with the mouse, once the element has stopped moving and nothing covers it."""
        self.wait_for(selector, text)
        steady = f"""(async (element) => {{
          if (!element) return;
          element.scrollIntoView({{ block: "center", behavior: "instant" }});
          const middle = () => (({{ x, y, width, height }}) =>
            [x + width / 2, y + height / 2].map(Math.round))(element.getBoundingClientRect());
          const before = middle();
          await new Promise((resolve) => setTimeout(resolve, 200));
          const top = element.getRootNode().elementFromPoint?.(...before);
          if (`${{middle()}}` === `${{before}}` && element.contains(top)) return `${{before}}`;
        }})(find({json.dumps(selector)}, {json.dumps(text)}))"""
        point = eventually(lambda: self.evaluate(steady).get("value"), f"{selector} to rest")
        x, y = map(int, point.split(","))
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *press])

    def type(self, text):
        self._act("key", [{"type": k, "value": c} for c in text for k in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[source])

    def upload(self, path):
        box = self.wait_for(".stMain input[type=file]")
        self.send("input.setFiles", context=self.tab, element=box, files=[str(path)])

    def downloaded(self):
        """Return the path of the one download. Firefox keeps it empty until it is whole."""

        def whole():
            files = list(self._downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size
            return is_whole and files[0]

        return eventually(whole, "a download")
