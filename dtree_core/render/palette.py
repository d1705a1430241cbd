"""Colours. A class keeps its colour on every page and in every export."""

import colorsys

import numpy as np

from dtree_core.schema import Schema

# Okabe and Ito's colour-blind-safe set, then shades from Paul Tol's, all visible on either theme.
_CLASSES = (
    "#2b83c6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#7fcbf5", "#d8cb2f", "#999933",
    "#8c8c8c", "#a6325f", "#8fd3a8", "#8c5a2b",
)  # fmt: skip
#: The place of the colour that the class of interest always has: orange.
_HIGHLIGHT = 1
_LOW, _MIDDLE, _HIGH = (43, 131, 198), (170, 170, 170), (213, 94, 0)


def class_colours(schema: Schema) -> list[str]:
    """Return a colour for each class.

    Past twelve classes no set is safe for every eye, so names always stand beside colours.
    """
    n_classes = len(schema.classes)
    extra = (
        colorsys.hls_to_rgb(i * 0.381966 % 1, (0.72, 0.36, 0.56)[i % 3], 0.7)
        for i in range(n_classes - len(_CLASSES))
    )
    colours = [*_CLASSES[:n_classes], *(_hex(np.multiply(rgb, 255)) for rgb in extra)]
    return [colours[place] for place in palette_places(schema)]


def palette_places(schema: Schema) -> list[int]:
    """Return each class's place in a list of colours, or of shades for print."""
    places, positive = list(range(len(schema.classes))), schema.positive
    if positive is not None and len(places) > _HIGHLIGHT:
        places[positive], places[_HIGHLIGHT] = _HIGHLIGHT, positive
    return places


def value_colour(position: float) -> str:
    """Return a colour from blue at 0, for a low prediction, through grey to orange at 1."""
    stops = np.transpose([_LOW, _MIDDLE, _HIGH])
    return _hex(np.array([np.interp(position, [0, 0.5, 1], channel) for channel in stops]))


def _hex(rgb: np.ndarray) -> str:
    return "#" + bytes(rgb.round().astype(np.uint8)).hex()
