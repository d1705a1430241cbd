"""A picture repainted for print in black and white. Plain greys come first, then patterns.

Patterns repeat after 12 classes. For a numeric target, darker is higher. DOT has plain greys only.
"""

import re

import numpy as np

from dtree_core.render.cards import Cards
from dtree_core.render.markup import element, rect
from dtree_core.render.palette import palette_places, value_colour

_BLACK, _DARK, _MIDDLE, _LIGHT, _WHITE = "#000000", "#303030", "#8c8c8c", "#d9d9d9", "#ffffff"
#: Lines on a tile of 4 by 4, which is small enough to show in the thinnest bar.
_RISING, _FALLING = "M-1 1l2 -2M0 4l4 -4M3 5l2 -2", "M-1 3l2 2M0 0l4 4M3 -1l2 2"
_UPRIGHT, _LEVEL, _DOT = "M2 0v4", "M0 2h4", "M1.1 2h1.8M2 1.1v1.8"
#: A ground and its lines, by place in the palette. So the class of interest is the dark one.
_SHADES = (
    (_LIGHT, ""), (_DARK, ""), (_WHITE, _RISING), (_MIDDLE, ""), (_WHITE, _DOT), (_DARK, _FALLING),
    (_WHITE, _UPRIGHT), (_WHITE, ""), (_WHITE, _RISING + _FALLING), (_DARK, _DOT), (_WHITE, _LEVEL),
    (_MIDDLE, _FALLING),
)  # fmt: skip
N_SHADES = len(_SHADES)

# Users' text cannot match these, since `escaped` leaves it no angle bracket.
_TAG = re.compile(r"<\w[^>]*>")
_PAINT = re.compile(r'(fill|stroke)="(#[0-9a-f]{6})"')


def plain_greys(cards: Cards) -> dict[str, str]:
    """Return a grey for each colour that stands for an answer.

    A higher number gets a darker one.
    """
    if cards.schema.classes:
        places = palette_places(cards.schema)
        return dict(zip(cards.colours, (_grey(p / max(*places, 1)) for p in places), strict=True))
    low, high = cards.value_range
    answers = np.unique(cards.tree.node_answers)
    positions = (answers - low) / (high - low) if high > low else [0.5]
    return {value_colour(position): _grey(position) for position in (*positions, 0, 1)}


def in_greyscale(markup: str, cards: Cards) -> str:
    """Return the markup repainted in greys and patterns.

    Areas in a class's colour take its shade and an outline. Lines take a grey.

    Tints go, since the tint of a dark class would look like a light class.
    """
    greys, patterns = plain_greys(cards), {}
    areas = dict(greys)
    for colour, place in zip(cards.colours, palette_places(cards.schema), strict=True):
        ground, lines = _SHADES[place % N_SHADES]
        name = f"dtree-shade-{place % N_SHADES}"
        areas[colour] = f"url(#{name})" if lines else ground
        if lines:
            patterns[name] = _pattern(name, ground, lines)
        if len(greys) > 2:  # A line cannot carry a pattern, so it names no class.
            greys[colour] = _MIDDLE

    def repainted(found: re.Match[str]) -> str:
        tag = found[0]
        paints = dict(_PAINT.findall(tag))
        fill = paints.get("fill")
        if fill in areas and "fill-opacity" in tag:
            tag = tag.replace(f'fill="{fill}"', 'fill="none"')
        elif fill in areas and "stroke" not in paints:
            outlined = f'fill="{areas[fill]}" stroke="{_BLACK}" stroke-width="0.5"'
            return tag.replace(f'fill="{fill}"', outlined)
        return _PAINT.sub(lambda paint: f'{paint[1]}="{grey_of(*paint.groups())}"', tag)

    def grey_of(use: str, colour: str) -> str:
        if colour not in greys:
            return _as_bright_as(colour)
        return min(greys[colour], "#999999") if use == "stroke" else greys[colour]

    definitions = element("defs", "".join(patterns.values())) if patterns else ""
    return definitions + _TAG.sub(repainted, markup)


def _pattern(name: str, ground: str, lines: str) -> str:
    ink = _WHITE if ground == _DARK else _BLACK
    tile = rect(0, 0, 4, 4, fill=ground) + element("path", d=lines, stroke=ink, stroke_width=0.9)
    return element("pattern", tile, id=name, width=4, height=4, patternUnits="userSpaceOnUse")


def _grey(darkness: float) -> str:
    return "#" + f"{round(0xD9 + darkness * (0x30 - 0xD9)):02x}" * 3


def _as_bright_as(colour: str) -> str:
    luma = np.dot(list(bytes.fromhex(colour[1:])), [0.299, 0.587, 0.114])
    return "#" + f"{round(luma):02x}" * 3
