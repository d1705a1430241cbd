"""A figure's size on paper and as a PNG, and whether its text can still be read.

The size given is that of a node's figures in the SVG and the PNG. A small chart's labels, and a
long label on an edge, are up to a seventh smaller. Graphviz lays DOT out in its own way.
"""

import math
from itertools import takewhile
from typing import NamedTuple

from dtree_core.render.figure import WIDEST_CM, Detail
from dtree_core.render.svg import Figure
from dtree_core.text.notes import Note, Severity, note

CM_PER_INCH, POINTS_PER_INCH, SCREEN_DPI, PRINT_DPI = 2.54, 72, 96, 300
#: The size of a node's figures, in the picture's units, and the least that journals ask for.
NODE_TEXT, LEAST_POINTS = 10.5, 6
#: Browsers refuse a larger canvas.
_MOST_SIDE, _MOST_PIXELS = 16_000, 6e7


class Raster(NamedTuple):
    width: int
    height: int
    dpi: float


def raster_of(figure: Figure) -> Raster:
    """Return the size and resolution of a figure's PNG.

    It is 300 dpi on paper, or else twice the screen's, and less if that would be too large to draw.
    """
    width, height, width_cm = figure.width, figure.height, figure.style.width_cm
    inches = width_cm / CM_PER_INCH if width_cm else width / SCREEN_DPI
    most_scale = min(_MOST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / (width * height)))
    dpi = min(PRINT_DPI if width_cm else 2 * SCREEN_DPI, most_scale * width / inches)
    return Raster(max(round(dpi * inches), 1), max(round(dpi * inches * height / width), 1), dpi)


def print_notes(figure: Figure) -> list[Note]:
    """Return notes on a figure's size in print, or none if it has no width on paper."""
    if not (width_cm := figure.style.width_cm):
        return []

    def deepest(detail: Detail, sideways: bool) -> int:
        def is_legible(depth: int) -> bool:
            width = round(figure.laid_out(depth, detail, sideways=sideways).width)
            return _points(width, width_cm) >= LEAST_POINTS

        return len(list(takewhile(is_legible, range(1, figure.depth + 1))))

    points = _points(figure.width, width_cm)
    height_cm = width_cm * figure.height / figure.width
    notes = [printed_size(width=width_cm, height=height_cm, dpi=raster_of(figure).dpi)]
    if points >= LEAST_POINTS:
        return [*notes, printed_text(points=points)]
    sideways, details = figure.style.sideways, list(Detail)
    depths = {each: deepest(each, sideways) for each in details[details.index(figure.detail) :]}
    simpler = max(depths, key=depths.__getitem__)  # Of those that go equally deep, the fullest.
    depth, turned = depths[figure.detail], deepest(figure.detail, not sideways)
    needed_cm = math.ceil(LEAST_POINTS / POINTS_PER_INCH * CM_PER_INCH * figure.width / NODE_TEXT)
    too_small = printed_text_too_small(
        points=points,
        full_depth=figure.depth,
        depth=depth,
        detail=simpler.value,
        detail_depth=depths[simpler] if depths[simpler] > depth else 0,
        turned_depth=turned if turned > depth else 0,
        sideways=sideways,
        needed_cm=needed_cm if needed_cm <= WIDEST_CM else 0,
    )
    return [*notes, too_small]


def _points(width: float, width_cm: float) -> float:
    """Return the printed size of a node's text, in points.

    It is rounded down, so that text which is too small is never said to be large enough.
    """
    return math.floor(10 * NODE_TEXT * width_cm / width / CM_PER_INCH * POINTS_PER_INCH) / 10


@note(Severity.INFO)
def printed_size(*, width: float, height: float, dpi: float) -> str:
    return f"The figure is {width:g} × {height:.1f} cm, and the PNG has {math.floor(dpi)} dpi."


@note(Severity.INFO)
def printed_text(*, points: float) -> str:
    return f"The text in the nodes is about {points:g} pt."


@note(Severity.WARNING)
def printed_text_too_small(
    *,
    points: float,
    full_depth: int,
    depth: int,
    detail: str,
    detail_depth: int,
    turned_depth: int,
    sideways: bool,
    needed_cm: int,
) -> str:
    """Return a sentence on small print and its remedies. A depth or a width of 0 is no remedy."""

    def down_to(reached: int) -> str:
        return f" at depth {reached}" if reached < full_depth else ""

    remedies = {
        f"with Detail set to {detail}{down_to(detail_depth)}": detail_depth,
        f"with Sideways {'off' if sideways else 'on'}{down_to(turned_depth)}": turned_depth,
        f"at depth {depth}": depth,
        f"at a width of {needed_cm} cm": needed_cm,
    }
    helpful = ", or ".join(remedy for remedy, helps in remedies.items() if helps)
    size = f"about {points:g} pt" if points else "under 0.1 pt"
    return f"At this width the text in the nodes is {size}, too small to read in print. " + (
        f"It reaches {LEAST_POINTS} pt {helpful}." if helpful else "Export the rules instead."
    )
