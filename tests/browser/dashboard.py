"""A running dashboard, and a visitor's browser. The browser benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=90_000)  # The first tree waits for the compiler.

#: The page looks idle from a click until the server's first reply, which a busy server delays.
#: A few messages get no reply.
MARK_UNANSWERED = """{
  const send = WebSocket.prototype.send, marks = () => document.documentElement.dataset;
  const answered = () => delete marks().unanswered;
  let timer;
  WebSocket.prototype.send = function (data) {
    marks().unanswered = "";
    this.addEventListener("message", answered, { once: true });
    clearTimeout(timer);
    timer = setTimeout(answered, 5000);
    send.call(this, data);
  };
}"""
IDLE = (
    "html:not([data-click-held], [data-unanswered]) "
    "[data-testid=stApp][data-test-script-state=notRunning]"
)


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(*arguments, port=0, **environment):
    """The address and process of `dtree-lab`, or `DTREE_COMMAND`, run from an empty folder."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    command = os.environ.get("DTREE_COMMAND", str(Path(sys.executable).with_name("dtree-lab")))
    flags = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [*command.split("\n"), *arguments, *flags], cwd=folder, env=os.environ | environment,
            stdout=subprocess.DEVNULL,
        )  # fmt: skip
        try:
            address = f"http://127.0.0.1:{port}"
            _wait_until_up(address, process)
            yield address, process
        finally:
            process.kill()
            process.wait()


def _wait_until_up(address, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(2400):
        assert process.poll() is None, "the server stopped"
        try:
            direct.open(f"{address}/_stcore/health").close()
            return
        except urllib.error.URLError:
            time.sleep(0.05)
    raise TimeoutError("the server did not start")


class Visitor:
    def __init__(self, browser, address, path=""):
        self.address, self.requests, self.faults = address, [], []
        self.page = browser.new_page(viewport={"width": 1280, "height": 720})
        self.page.set_default_timeout(90_000)
        self.page.add_init_script(MARK_UNANSWERED)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.n_asked_to_stay = 0
        self.page.on("dialog", self._close)
        self.page.goto(address + path)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.page.wait_for_selector("h1")

    def _close(self, dialog):
        if dialog.type == "beforeunload":
            self.n_asked_to_stay += 1
        else:
            self.faults.append("a script ran")
        dialog.accept()

    def settle(self):
        """Wait until no run has been under way for a moment."""
        for _ in range(2):
            self.page.wait_for_timeout(250)
            self.page.wait_for_selector(IDLE)
        assert not (shown := self.page.get_by_test_id("stException").all_inner_texts()), shown
        return self

    def open(self, title):
        self.page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
        expect(self.main.locator("h1")).to_have_text(
            {"Upload": "Decision Tree Lab"}.get(title, title)
        )
        return self

    def go(self, title):
        return self.open(title).settle()

    def click(self, text):
        self.page.get_by_text(text, exact=True).locator("visible=true").last.click()
        return self.settle()

    def choose(self, option):
        self.page.get_by_role("radio", name=option, exact=True).click()
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()
        return self.settle()

    def pick(self, label, text):
        box = self.page.get_by_role("combobox", name=label)
        if box.input_value() == text:
            return self
        box.fill(text)
        self.page.get_by_role("option").filter(has_text=text).first.click()
        return self.settle()

    def upload(self, name, raw):
        file = {"name": name, "mimeType": "text/csv", "buffer": raw}
        if self.main.locator("h1").inner_text() != "Decision Tree Lab":
            self.go("Upload")
        self.page.locator("input[type=file]").first.set_input_files(file)
        expect(self.main).to_contain_text(f"{name} has")
        return self.settle()

    def train(self, algorithm):
        return self.open_settings().pick("Algorithm", algorithm).press("Train")

    def open_settings(self):
        self.go("Train")
        if not self.page.get_by_role("combobox", name="Algorithm").is_visible():
            self.click("Algorithm and settings")
        return self

    def export(self, audience, form=None):
        self.go("Export").choose(audience)
        return self.choose(form) if form else self

    def download(self, label):
        with self.page.expect_download() as started:
            self.main.locator("[data-testid=stDownloadButton] button, .actions button").filter(
                has_text=label
            ).first.click()
        return Path(started.value.path()).read_bytes()

    def node(self, number):
        return self.page.locator(f'[data-node-id="{number}"]')

    @property
    def nodes(self):
        return self.page.locator("[data-node-id]")
