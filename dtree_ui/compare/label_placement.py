"""Place each point's label so that it covers no point and no other label."""

import numpy as np

#: In pixels: a label's height and a character's width, with room to spare.
HEIGHT, CHARACTER = 18, 7.5
#: The places that a label tries, by their direction and distance from its point.
_ANGLES, _REACHES = np.reshape(
    np.meshgrid(np.radians([45, 315, 135, 225, 0, 180, 90, 270]), np.arange(15, 110, 4)), (2, -1)
)
#: Diagonals come first: an error bar runs upright, and a level line would read as a minus sign.
_COSTS = _REACHES + 10 * np.abs(np.cos(2 * _ANGLES)).round()
_OFFSETS = np.column_stack([_REACHES * np.sin(_ANGLES), _REACHES * np.cos(_ANGLES)]).round()


def label_offsets(
    points: np.ndarray, radii: np.ndarray, texts: list[str], plots: np.ndarray
) -> np.ndarray:
    """Return each label's offset in pixels, rightwards and upwards. Earlier points choose first.

    `points` is (n_points, 2), in shares of the plot. The server does not know how large that is, so
    a place must be free in each of the `plots`, whose widths and heights are (n_plots, 2).
    """
    sizes = plots[:, None]
    centres, halves = points * sizes, np.column_stack([radii, radii])
    offsets = []
    for point, text in enumerate(texts):
        half = np.array([CHARACTER * len(text) + 4, HEIGHT]) / 2
        start, least, best = centres[:, [point]], np.inf, _OFFSETS[0]
        for place in np.argsort(_COSTS, kind="stable"):
            if _COSTS[place] >= least:
                break
            at = start + _OFFSETS[place]
            n_covered = (np.abs(at - centres) < half + halves).all(axis=2).sum()
            n_outside = ((at < half) | (at > sizes - half)).any(axis=2).sum()
            cost = _COSTS[place] + 100 * (n_covered + n_outside)
            if cost < least:
                nearest = np.linalg.norm(at - centres[:, : len(points)], axis=2).min()
                cost += 15 * (nearest < _REACHES[place] - 2)
                cost += 25 * _crosses(start, at, centres, halves)
            if cost < least:
                least, best = cost, _OFFSETS[place]
        offsets.append(best)
        centres, halves = np.hstack([centres, start + best]), np.vstack([halves, half])
    return np.array(offsets)


def _crosses(start: np.ndarray, end: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> bool:
    """Return whether the line meets a box that does not already hold its start.

    The ends are (n_plots, 1, 2), the boxes' centres (n_plots, n_boxes, 2), and their halves
    (n_boxes, 2).
    """
    is_inside = (np.abs(np.linspace(start, end, 6) - centres) < halves).all(axis=3)
    return bool((is_inside & ~is_inside[0]).any())
