"""SVG elements as text. Users' text enters a picture only through `escaped`."""

import html
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

# Plain attributes, which every renderer reads. The classes let the tree view apply its theme.
INK = "#1d2129"
FONT = "Arial, Helvetica, 'Liberation Sans', 'DejaVu Sans', sans-serif"
PAPER = {"class_": "paper", "fill": "#ffffff"}
FRAME = {"class_": "frame", "fill": "none", "stroke": "#8a8f98"}
RULE = {"class_": "rule", "fill": "none", "stroke": INK}

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Widths(dict[str, float]):
    """The width of each character, in ems."""

    def __missing__(self, sign: str) -> float:
        if unicodedata.east_asian_width(sign) in "WF":
            return 1.05
        return 0.72 if sign.isupper() else 0.57


_WIDTHS = _Widths()
_WIDTHS |= {
    **{sign: _WIDTHS[sign] for sign in map(chr, range(128))},
    **dict.fromkeys(" !',./:;I[\\]fijlt|·", 0.28),
    **dict.fromkeys('()-r"*', 0.35),
    **dict.fromkeys("ckszxvyJ", 0.5),
    **dict.fromkeys("mwMW%@…", 0.92),
}


def for_xml(text: str) -> str:
    """Return the text with a mark in place of each character that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", text)


def escaped(text: str) -> str:
    return html.escape(for_xml(text))


def width_of(text: str, size: float, *, bold: bool = False) -> float:
    """Estimate the text's width in Arial, in pixels."""
    return sum(map(_WIDTHS.__getitem__, text)) * size * (1.08 if bold else 1)


def fitted(text: str, room: float, size: float, *, bold: bool = False) -> str:
    """Return the text on one line, cut short with an ellipsis if it is wider than the room."""
    text = " ".join(text[:200].split())
    if width_of(text, size, bold=bold) <= room:
        return text
    used = width_of("…", size, bold=bold)
    for i, sign in enumerate(text):
        used += width_of(sign, size, bold=bold)
        if used > room:
            return text[:i].rstrip() + "…"
    return text


def snug_size(text: str, room: float, size: float, *, bold: bool = False) -> float:
    """Return this font size, or as much as a sixth less if the text is wider than the room."""
    fitting = room / (width_of(text[:200], 1, bold=bold) or 1)
    return min(size, math.floor(10 * max(fitting - 0.01, size * 5 / 6)) / 10)


def wrapped(words: Iterable[str], room: float, size: float, *, bold: bool = False) -> list[str]:
    """Return lines that fit the room, unless one word is wider. Each word brings its own space."""
    lines = [""]
    for word in words:
        if lines[-1] and width_of((lines[-1] + word).strip(), size, bold=bold) > room:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def element(tag: str, content: str = "", **attributes: object) -> str:
    """Return an SVG element as text.

    `content` is markup. In attribute names `_` stands for `-`, and a trailing one is dropped.
    """
    written = "".join(
        [
            f' {_attribute(name)}="{round(float(v), 2) if isinstance(v, float) else v}"'
            for name, v in attributes.items()
            if v is not None
        ]
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


@cache
def _attribute(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def text(
    words: str,
    x: float,
    y: float,
    size: float = 11,
    *,
    anchor: str | None = None,
    bold: bool = False,
    soft: bool = False,
) -> str:
    if not words:
        return ""
    weight, shade = "bold" if bold else None, 0.72 if soft else None
    return element(
        "text", escaped(words), x=x, y=y, font_size=size, text_anchor=anchor, font_weight=weight,
        opacity=shade,
    )  # fmt: skip


def rect(x: float, y: float, width: float, height: float, /, **attributes: object) -> str:
    return element("rect", "", x=x, y=y, width=width, height=height, **attributes)
