"""The small charts inside a node: how its split divides the rows, or the spread of its answer."""

import numpy as np

from dtree_core.models.membership import Membership
from dtree_core.models.split import Split
from dtree_core.models.wording import exact_text, in_unit
from dtree_core.render.cards import Cards
from dtree_core.render.markup import FRAME, RULE, element, fitted, rect, text
from dtree_core.schema import Column, Kind
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, share_text

HEIGHT = 49
_PLOT = 36
_BINS, _MOST_BARS, _MOST_DOTS, _MOST_ROWS = 22, 12, 70, 20_000
#: Up to this many distinct values, each gets a bar: equal bins would hold unequal numbers of them.
_MOST_SINGLE_BARS = 45
_GREY = "#8a8f98"


class NodeCharts:
    def __init__(self, cards: Cards, membership: Membership) -> None:
        self.cards, self.membership = cards, membership
        self.tree, self.data = cards.tree, membership.data
        #: One scale for the target in every node, so that they can be compared.
        self.y_range = _span(self.data.y.astype(np.float64))

    def draw(self, node: int, width: float) -> str:
        """Return the markup of a node's chart, `HEIGHT` tall from the origin."""
        rows, shares = self.membership.at(node)
        step = 1 + len(rows) // _MOST_ROWS
        rows = rows[::step]
        shares = shares[::step] * self.data.weights[rows]
        if self.tree.is_leaf[node]:
            if self.data.n_classes:
                return self._class_bars(node, width)
            return self._target_spread(node, self.data.y[rows], shares, width)
        split = self.tree.split(node)
        column, values = (
            self.data.schema.features[split.feature],
            self.data.columns[split.feature, rows],
        )
        place = _place_levels if column.is_categorical else _place_numbers
        x, bars, cuts, branches, labels = place(values, split, column, width)
        if self.data.n_classes:
            marks = self._stacks(x, bars, self.data.y[rows], shares)
        else:
            marks = self._scatter(node, x, self.data.y[rows], branches)
        lines = "".join(f"M{cut:.1f} -2V{_PLOT + 2}" for cut in cuts)
        cut_marks = element("path", d=lines, stroke_dasharray="3 2", **RULE) if lines else ""
        return marks + _axis(width) + cut_marks + labels

    def _stacks(self, x: np.ndarray, bars: np.ndarray, y: np.ndarray, shares: np.ndarray) -> str:
        drawn, k = np.isfinite(x), self.data.n_classes
        bar = np.searchsorted(bars[:, 1], x[drawn]).clip(0, len(bars) - 1)
        counts = np.bincount(bar * k + y[drawn], shares[drawn], len(bars) * k).reshape(-1, k)
        heights = counts * _PLOT / (counts.sum(axis=1).max() or 1)
        tops = _PLOT - np.cumsum(heights, axis=1)
        paths = []
        for c in np.flatnonzero(counts.any(axis=0)):
            outline = "".join(
                f"M{left:.1f} {top:.1f}H{max(right - 0.6, left + 0.6):.1f}v{height:.1f}H{left:.1f}z"
                for (left, right), top, height in zip(bars, tops[:, c], heights[:, c], strict=True)
                if height
            )
            paths.append(element("path", d=outline, fill=self.cards.colours[c]))
        return "".join(paths)

    def _scatter(
        self, node: int, x: np.ndarray, y: np.ndarray, branches: list[tuple[int, float, float]]
    ) -> str:
        drawn = np.flatnonzero(np.isfinite(x))
        drawn = drawn[:: 1 + len(drawn) // _MOST_DOTS]
        heights = np.interp(y[drawn], self.y_range, [_PLOT - 2, 2])
        dots = "".join(f"M{a:.1f} {b:.1f}h0" for a, b in zip(x[drawn], heights, strict=True))
        marks = element(
            "path", d=dots, stroke=_GREY, stroke_width=3, stroke_linecap="round", opacity=0.6
        )
        for branch, left, right in branches:
            answer = self.tree.node_answers[self.tree.children(node)[branch]]
            level = np.interp(answer, self.y_range, [_PLOT - 2, 2])
            line = f"M{left:.1f} {level:.1f}H{right:.1f}"
            marks += element("path", d=line, stroke=self.cards.colour_of(answer), stroke_width=2.5)
        return marks

    def _class_bars(self, node: int, width: float) -> str:
        rows = self.tree.figures.real_totals[node]
        largest = [k for k in np.argsort(-rows, kind="stable")[:3] if rows[k]]
        marks = ""
        for line, k in enumerate(sorted(largest)):
            top, share = 17 * line + (HEIGHT - 17 * len(largest)) / 2, rows[k] / rows.sum()
            marks += text(fitted(self.cards.class_names[k], width - 36, 10), 0, top + 8, 10)
            marks += text(share_text(share), width, top + 8, 10, anchor="end", soft=True)
            marks += rect(0, top + 10.5, max(share * width, 1), 4, fill=self.cards.colours[k], rx=1)
        return marks

    def _target_spread(self, node: int, y: np.ndarray, shares: np.ndarray, width: float) -> str:
        counts, _ = np.histogram(y.clip(*self.y_range), _BINS, self.y_range, weights=shares)
        step, answer = width / _BINS, self.tree.node_answers[node]
        outline = "".join(
            f"M{i * step:.1f} {_PLOT}v-{count * _PLOT / counts.max():.1f}h{step - 0.6:.1f}V{_PLOT}z"
            for i, count in enumerate(counts)
            if count
        )
        centre = np.interp(answer, self.y_range, [0, width])
        return (
            element("path", d=outline, fill=self.cards.colour_of(answer))
            + _axis(width)
            + element("path", d=f"M{centre:.1f} -2V{_PLOT + 2}", **RULE)
            + _end_labels(
                *map(number_text, self.y_range),
                width=width,
                lower=bool(np.any(y < self.y_range[0])),
                higher=bool(np.any(y > self.y_range[1])),
            )
        )


#: Each row's x (NaN if not drawn); (n, 2) bar edges; the cuts; each branch's stretch; labels.
_Placement = tuple[np.ndarray, np.ndarray, list[float], list[tuple[int, float, float]], str]


def _place_numbers(values: np.ndarray, split: Split, column: Column, width: float) -> _Placement:
    """Return the layout of a numeric column's chart.

    Bars break at the cuts, so that none holds rows from both sides. Blanks get the last bar.
    """
    blank = np.isnan(values)
    room = width - 16 * bool(blank.any())
    distinct = np.unique(values[~blank])
    low, high = _span(
        distinct if len(distinct) <= _MOST_SINGLE_BARS else values[~blank], *split.cuts
    )
    shown_ends = (max(low, distinct[0]), min(high, distinct[-1])) if len(distinct) else (low, high)
    few = len(distinct) <= _MOST_SINGLE_BARS
    if few and len(distinct) > 1:
        half = max(np.diff(distinct).min(), (high - low) / _MOST_SINGLE_BARS) / 2
        low, high = low - half, high + half
    cuts = np.interp(split.cuts, [low, high], [0, room]).tolist()
    ends = [0.0, *cuts, room]
    n_bins = max(len(distinct), 2) if few else _BINS
    stretches = list(zip(split.branch_of, ends, ends[1:], strict=False))
    edges = np.unique(
        np.concatenate(
            [np.linspace(a, b, 1 + max(1, round(n_bins * (b - a) / room))) for _, a, b in stretches]
        )
    )
    bars = np.column_stack([edges[:-1], edges[1:]])
    x = np.where(blank, width - 5, np.interp(values, [low, high], [0, room]))
    if column.kind is Kind.DATE:
        n_signs = 5 if column.reading.time_of_day else 10
        names = [exact_text(np.floor(end), column)[:n_signs] for end in shown_ends]
    else:
        names = [in_unit(number_text(end), column) for end in shown_ends]
    lower, higher = bool(np.any(distinct < low)), bool(np.any(distinct > high))
    labels = _end_labels(*names, width=room, lower=lower, higher=higher)
    if blank.any():
        bars = np.vstack([bars, [width - 10, width]])
        labels += text("?", width - 5, HEIGHT - 2, 9, anchor="middle", soft=True)
    return x, bars, cuts, stretches, labels


def _place_levels(values: np.ndarray, split: Split, column: Column, width: float) -> _Placement:
    """Return the layout of a chart of the commonest levels, grouped by branch."""
    codes = np.nan_to_num(values, nan=len(column.levels)).astype(np.int64)
    counts = np.bincount(codes, minlength=len(column.levels) + 1)
    branch = np.full(len(counts), np.argmax(split.blank_shares))
    if split.levels is None:
        branch[:-1] = np.take(split.branch_of, np.searchsorted(split.cuts, range(len(counts) - 1)))
    else:
        branch[list(split.levels)] = split.branch_of
    commonest = np.argsort(-counts, kind="stable")[: min(_MOST_BARS, np.count_nonzero(counts))]
    shown = sorted(commonest.tolist(), key=lambda code: (branch[code], code))
    step = width / max(len(shown), 1)
    centres = np.full(len(counts), np.nan)
    centres[shown] = (np.arange(len(shown)) + 0.5) * step
    bars = centres[shown or [0], None] + np.array([-0.4, 0.4]) * step
    cuts = [i * step for i in range(1, len(shown)) if branch[shown[i]] != branch[shown[i - 1]]]
    stretches = [(int(branch[c]), centres[c] - step / 2, centres[c] + step / 2) for c in shown]
    names = [*column.levels, "?"]
    labels = "".join(
        text(fitted(names[c], step - 2, 9), centres[c], HEIGHT - 2, 9, anchor="middle", soft=True)
        for c in shown
        if step >= 24 or len(names[c]) == 1
    )
    if not labels:
        n_levels = counted(int(np.count_nonzero(counts[:-1])), "category", "categories")
        labels = text(n_levels, 0, HEIGHT - 2, 9, soft=True)
    jitter = (np.arange(len(codes)) * 0.618 % 1 - 0.5) * 0.6 * step
    return centres[codes] + jitter, bars, cuts, stretches, labels


def _span(values: np.ndarray, *included: float) -> tuple[float, float]:
    """Return the range, less the far tails of a large sample, which would squeeze the rest flat."""
    tail = 1 if len(values) > 200 else 0
    ends = [*(np.percentile(values, [tail, 100 - tail]) if len(values) else []), *included] or [0]
    low, high = float(min(ends)), float(max(ends))
    return (low, high) if high > low else (low - abs(low) / 2 - 0.5, high + abs(high) / 2 + 0.5)


def _axis(width: float) -> str:
    return element("path", d=f"M0 {_PLOT + 0.5}H{width}", **FRAME)


def _end_labels(low: str, high: str, *, width: float, lower: bool, higher: bool) -> str:
    """Return the markup of the labels at an axis's ends.

    An end bar also holds the far tail, if there are `lower` or `higher` values.
    """
    low, high = f"≤{low}" if lower else low, f"{high}+" if higher else high
    return text(low, 0, HEIGHT - 2, 9, soft=True) + text(
        high, width, HEIGHT - 2, 9, anchor="end", soft=True
    )
