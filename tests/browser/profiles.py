"""Browser profiles that one test after another borrows.

A new profile spends most of a short test on opening its window, and on fetching and compiling
Streamlit's and plotly's scripts. A borrowed one has them at hand, and none of a visitor's data.
"""

from urllib.parse import urlsplit

#: Without it, each tab has a process of its own, which compiles the scripts again.
FLAGS = ["--process-per-site"]
#: Streamlit's spinners would have the page painted sixty times a second while a test waits.
STILL = """addEventListener("DOMContentLoaded", () => document.head.insertAdjacentHTML(
  "beforeend", "<style>* { animation-iteration-count: 1 !important }</style>"
))"""


class Profile:
    def __init__(self, browser):
        self._context = browser.new_context(viewport={"width": 1280, "height": 720})
        self._context.add_init_script(STILL)
        self._idle_tab = self._context.new_page()
        self._devtools = self._context.new_cdp_session(self._idle_tab)
        self._context.on("request", self._note_origin)
        self._origins, self._scripts = set(), []

    def stay_on(self, address):
        """Keep a tab on the server's site, so that its process outlives the visitor's tabs."""
        if self._idle_tab.url != (url := f"{address}/_stcore/health"):
            self._idle_tab.goto(url)

    def new_page(self, **_):
        page = self._context.new_page()
        for script in self._scripts:
            page.add_init_script(script)
        return page

    def add_init_script(self, script):
        """Run a script first in each tab that this test opens from now on."""
        self._scripts.append(script)

    def set_offline(self, offline):
        self._context.set_offline(offline)

    def empty(self):
        """Close the test's tabs, and remove all that they stored or were allowed."""
        for page in self._context.pages:
            if page is not self._idle_tab:
                page.close()
        self._context.set_offline(False)
        self._context.clear_permissions()
        self._context.clear_cookies()
        for origin in self._origins.copy():
            stores = {"origin": origin, "storageTypes": "indexeddb,local_storage"}
            self._devtools.send("Storage.clearDataForOrigin", stores)
        self._origins, self._scripts = set(), []

    def _note_origin(self, request):
        url = urlsplit(request.url)
        if url.scheme == "http":
            self._origins.add(f"http://{url.netloc}")
