"""The shapes of a slide, measured in points, and text that is cut to fit them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dtree_core.render.markup import INK, fitted, for_xml, width_of, wrapped

WIDTH, HEIGHT = 960, 540
#: The smallest text, and a line's height as a multiple of its text's size.
SMALLEST, LEADING = 12, 1.2
#: Between a box's edge and its text.
PAD_X, PAD_Y = 6, 3
SOFT, LINE, WHITE, WARNING = "#565c66", "#aeb3bb", "#ffffff", "#9a4a00"
#: Widths are estimates, so a line leaves a little of its room free.
_SLACK = 0.97


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Text:
    """A paragraph, and the lines that it is expected to take."""

    words: str
    lines: tuple[str, ...]
    size: float
    bold: bool
    colour: str
    is_whole: bool


@dataclass(frozen=True)
class Box:
    #: What PowerPoint's selection pane calls it.
    name: str
    area: Area
    texts: Sequence[Text] = ()
    fill: str | None = None
    #: A box with an outline is a card: it has round corners, and its text is in its middle.
    outline: str | None = None
    dashed: bool = False
    to_right: bool = False


class Connector(NamedTuple):
    start: Box
    end: Box
    #: From the right edge to the left, with elbows. Otherwise straight from the foot to the top.
    sideways: bool


@dataclass(frozen=True)
class Picture:
    boxes: Sequence[Box]
    connectors: Sequence[Connector] = ()


@dataclass(frozen=True)
class Slide:
    title: Box
    picture: Picture
    #: Rows of cells, with the headings first. A row of one cell spans the table, and a line
    #: runs under every other row.
    table: Sequence[Sequence[Box]]
    remarks: Sequence[Box]
    #: For the speaker. They hold in full what the slide may have cut short.
    notes: Sequence[str]


def paragraph(
    words: str,
    width: float,
    most_lines: int,
    size: float = SMALLEST,
    *,
    bold: bool = False,
    colour: str = INK,
) -> Text:
    """Return a paragraph for a box of this width. It ends in “…” if it needs more lines."""
    words, room = for_xml(" ".join(words.split())), (width - 2 * PAD_X) * _SLACK
    words = re.sub("([≤<>]) ", "\\1\u00a0", words)  # A sign stays on the line of its number.
    pieces = [
        piece
        for word in re.split("(?<= )", words[:2000])
        for piece in _broken(word, room, size, bold)
    ]
    lines = wrapped(pieces, room, size, bold=bold)
    if len(lines) <= most_lines:
        return Text(words, tuple(lines), size, bold, colour, is_whole=True)
    start = 0
    for line in lines[: most_lines - 1]:
        start = words.index(line, start) + len(line)
    rest = words[start:].lstrip()
    last = fitted(rest, room, size, bold=bold)
    kept = words[: len(words) - len(rest)] + last
    return Text(kept, (*lines[: most_lines - 1], last), size, bold, colour, is_whole=False)


def _broken(word: str, room: float, size: float, bold: bool) -> list[str]:
    if width_of(word.strip(), size, bold=bold) <= room:
        return [word]
    *first, last = wrapped(word.strip(), room, size, bold=bold)
    return [*first, last + " " * word.endswith(" ")]


def height_of(texts: Sequence[Text]) -> float:
    """Return the height of a box that holds these paragraphs."""
    return sum(len(each.lines) * each.size * LEADING for each in texts) + 2 * PAD_Y


def snug_width(texts: Sequence[Text]) -> float:
    """Return the least width of a box in which these paragraphs keep their lines."""
    lines = (width_of(line, each.size, bold=each.bold) for each in texts for line in each.lines)
    return max(lines) / _SLACK + 2 * PAD_X + 1


def tint(colour: str, strength: float) -> str:
    """Return a colour mixed with white, which is all white at a strength of 0."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - (255 - each) * strength) for each in channels).hex()
