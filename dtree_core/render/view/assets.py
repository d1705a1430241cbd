"""The tree view's script and style, as text. They need nothing from Streamlit or the network."""

from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent


def read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")


@cache
def script() -> str:
    """Return the JavaScript that defines `showTree(host, data, tell)`."""
    library = read("vendor/d3-hierarchy.min.js")
    wrapped = f"const d3 = {{}};\n(function (exports, module) {{\n{library}\n}})(d3, {{}});"
    return "\n".join([wrapped, *map(read, ("layout.js", "camera.js", "view.js"))])


@cache
def style() -> str:
    return read("view.css")
