"""A bar for each segment, as the picture of a model that has no tree to show."""

import math
from collections.abc import Sequence

from dtree_core.render.slide.shapes import Area, Box, Picture, height_of, paragraph

_TALLEST_ROW, _FIGURE_WIDTH = 72, 72


def bars(
    labels: Sequence[str], values: Sequence[float], figures: Sequence[str], colour: str, area: Area
) -> Picture:
    """Return labelled bars that start from zero. A value that is NaN has no bar."""
    known = [0.0, *filter(math.isfinite, values)]
    step, label_width = min(area.height / len(labels), _TALLEST_ROW), round(area.width * 0.48)
    scale = (area.width - label_width - _FIGURE_WIDTH) / (max(known) - min(known) or 1)
    zero, boxes = area.x + label_width - min(known) * scale, []
    top = area.y + (area.height - step * len(labels)) / 2
    for row, (label, value, figure) in enumerate(zip(labels, values, figures, strict=True)):
        middle, length = top + (row + 0.5) * step, value * scale if math.isfinite(value) else 0
        said = [paragraph(label, label_width, max(int(step / 18), 1))]
        place = Area(area.x, middle - height_of(said) / 2, label_width, height_of(said))
        boxes.append(Box(f"Label {row + 1}", place, said, to_right=True))
        if length:
            place = Area(zero + min(length, 0), middle - 0.3 * step, abs(length), 0.6 * step)
            boxes.append(Box(f"Bar {row + 1}", place, fill=colour))
        said = [paragraph(figure, _FIGURE_WIDTH, 1, bold=True)]
        height = height_of(said)
        place = Area(zero + max(length, 0), middle - height / 2, _FIGURE_WIDTH, height)
        boxes.append(Box(f"Figure {row + 1}", place, said))
    return Picture(boxes)
