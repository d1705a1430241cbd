"""Run the `dtree-lab` command: the dashboard, or a subcommand that starts no server."""

import os
import sys
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

from dtree_core import cli
from dtree_ui.session import START_FILE

USAGE = """\
usage: dtree-lab [FILE] [Streamlit flags]
       dtree-lab COMMAND ...

Open Decision Tree Lab in the browser, on this computer only.

  FILE             a table or a project file to start with, in place of the bundled example
  Streamlit flags  such as --server.port=8600; `streamlit run --help` lists them

Or run a command, each of which has its own --help:

""" + "".join(f"  {name:<16} {meaning}\n" for name, meaning in cli.COMMANDS.items())


def app_script() -> Path:
    """Return the path of `streamlit_app.py`.

    An editable install also holds a frozen copy of the script, so the checkout's comes first.
    """
    package = Path(__file__).resolve().parents[1]
    checkout = package.parent / "streamlit_app.py"
    in_checkout = checkout.is_file() and (package.parent / "pyproject.toml").is_file()
    return checkout if in_checkout else package / "_app" / "streamlit_app.py"


def _preload() -> None:
    """Import what the first page needs, and then the engine, while the server starts."""
    for name in ("io.read", "models.wording", "project.file"):
        import_module(f"dtree_core.{name}")
    import_module("dtree_ui.runtime.engine").load()


def _report(summary: Any) -> str:
    from dtree_ui.reports.report import make_report  # Its charts need plotly.

    return make_report(summary)


def main() -> None:
    flags = sys.argv[1:]
    if flags and flags[0] in cli.COMMANDS:
        sys.exit(cli.main(flags, {".html": _report}))
    if {"-h", "--help"} & set(flags):
        print(USAGE, end="")
        return
    if flags and not flags[0].startswith("-"):
        file = Path(flags.pop(0))
        if not file.is_file():
            sys.exit(f"dtree-lab: there is no file named {file}.")
        os.environ[START_FILE] = str(file.resolve())
    serve(flags)


def serve(flags: list[str]) -> None:
    """Run the server until it is stopped, and then end the process."""
    from streamlit.web import cli as streamlit_cli

    from dtree_ui.shell import hosts

    hosts.refuse_others()
    Thread(target=_preload, daemon=True).start()
    # The user's flags come last, and so win.
    streamlit_cli.main(
        ["run", str(app_script()), "--server.address=127.0.0.1", *flags], "dtree-lab"
    )
