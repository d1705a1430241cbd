"""Lay out one slide: the finding, the picture, the top segments and the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dtree_core.decisions.budget import Budget
from dtree_core.decisions.segments import LargestLeaves, Segments
from dtree_core.errors import DataError
from dtree_core.models.decision import positive_code
from dtree_core.models.impurity import class_shares
from dtree_core.models.model import Model
from dtree_core.models.monotone import broken_constraints
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.render.figure import default_title
from dtree_core.render.markup import INK
from dtree_core.render.slide.shapes import (
    HEIGHT,
    SOFT,
    WARNING,
    WIDTH,
    Area,
    Box,
    Picture,
    Slide,
    Text,
    height_of,
    paragraph,
)
from dtree_core.reports import notes
from dtree_core.reports.picture import N_FEATURED, picture_of, tree_picture
from dtree_core.reports.summary import Summary, TableColumn, figure_text
from dtree_core.text.notes import Note, Severity, warnings_among
from dtree_core.trust.baseline_gap import HeldOut, gaps_to_baseline

_MARGIN, _GAP = 24, 10
_WIDE = WIDTH - 2 * _MARGIN
#: The widths of the picture, and of each of the table's columns of figures.
_PICTURE, _FIGURES = 572, 62
#: The ways to set the title, best first: its most lines, and its size.
_TITLE_STYLES = ((2, 24), (2, 20), (3, 18))
_CAPTION_HEIGHT = 37


def slide_of(summary: Summary) -> Slide:
    """Return the slide of a plan and its model, or of a tree with no class to be about."""
    if is_of_whole_tree(summary):
        return _of_whole_tree(replace(summary, is_of_plan=False))
    analysis, listed, findings = summary.analysis, summary.account.listed, summary.findings
    fit, table = analysis.fit, analysis.table.head(N_FEATURED)
    rows = summary.analysis.rows_name.capitalize()
    columns = [
        _rates(analysis.segments, table["rate"].tolist()),
        TableColumn(rows, "count", table["rows"].tolist()),
    ]
    sources = [summary.source_name]
    if listed and (name := listed.rows.source.name) != summary.source_name:
        sources = [f"rows of {name}", f"learnt from {summary.source_name}"]
    if listed:
        columns.append(TableColumn("To act on", "count", listed.counts[1][:N_FEATURED].tolist()))
    return _arranged(
        title=str(findings[0]) if findings[0].severity is Severity.INFO else summary.title,
        subtitles=[summary.title, *sources, fit.recipe.title_of(fit.model), size_text(fit.model)],
        draw=partial(picture_of, summary),
        segments=analysis.segments,
        columns=columns,
        trust=summary.trust[:2],
        warnings=warnings_among(findings),
        spoken=[*findings, *summary.instructions, summary.trust[0], *summary.verdict.findings],
    )


def is_of_whole_tree(summary: Summary) -> bool:
    """Return whether the plan is for a class that nobody chose, and has no costs or file."""
    listed = summary.account.listed
    has_file = listed is not None and listed.rows.source.name != summary.source_name
    is_plain = isinstance(summary.plan, Budget) and not has_file
    return is_plain and _has_no_class(summary.analysis.fit.model)


def _has_no_class(model: Model) -> bool:
    is_chosen = model.schema.positive is not None or model.cutoff is not None
    return isinstance(model, Tree) and len(model.schema.classes) > 2 and not is_chosen


def _of_whole_tree(summary: Summary) -> Slide:
    fit, score = summary.analysis.fit, summary.score
    segments = LargestLeaves(fit.model, None)
    figures = segments.figures(summary.analysis.rows)
    findings = [
        notes.tree_against_baseline(
            target=fit.model.schema.target, score=score.key, value=gap.value,
            baseline=gap.baseline, has_test=gap.rows is HeldOut.TEST,
        )
        for gap in gaps_to_baseline(fit, score)[-1:]
    ]  # fmt: skip
    rows = summary.analysis.rows_name.capitalize()
    return _arranged(
        title=str(findings[0]) if findings else summary.title,
        subtitles=[summary.source_name, fit.recipe.title_of(fit.model), size_text(fit.model)],
        draw=partial(picture_of, summary, featured=segments.leaves.tolist()),
        segments=segments,
        columns=[
            _rates(segments, figures.value.tolist()),
            TableColumn(rows, "count", figures.n_rows.tolist()),
        ],
        trust=summary.trust[:2],
        warnings=[],
        spoken=[*findings, summary.trust[0], *summary.verdict.findings],
    )


def model_slide(model: Model, file_name: str) -> Slide:
    """Return the slide of a saved tree, which has only the figures of its training rows."""
    if not isinstance(model, Tree):
        raise DataError(str(notes.saved_model_has_no_slide()))
    positive = positive_code(model) if model.schema.classes else None
    segments, nodes = Segments(model, positive), model.figures
    if _has_no_class(model):
        segments = LargestLeaves(model, None)
    top = segments.leaves[:N_FEATURED]
    if isinstance(segments, LargestLeaves):
        values = class_shares(nodes.real_totals)[top, segments.answers[:N_FEATURED]]
    elif positive is None:
        values = nodes.value[top, 0]
    else:
        values = class_shares(nodes.real_totals[top])[:, positive]
    rates = _rates(segments, values.tolist())
    return _arranged(
        title=default_title(model),
        subtitles=[file_name, size_text(model)],
        draw=partial(tree_picture, model, top.tolist()),
        segments=segments,
        columns=[
            rates._replace(heading="Answer") if positive is None else rates,
            TableColumn("Training rows", "count", nodes.n_rows[top].tolist()),
        ],
        trust=[notes.saved_model_is_untested()],
        warnings=list(broken_constraints(model).values()),
        spoken=[],
    )


def slide_file(slide: Slide) -> bytes:
    """Return a slide as a PowerPoint file."""
    from dtree_core.render.slide.powerpoint import to_pptx  # python-pptx is slow to import.

    return to_pptx(slide)


def _rates(segments: Segments, values: list[float]) -> TableColumn:
    if isinstance(segments, LargestLeaves):
        return TableColumn("Right", "share", values)
    if segments.positive is None:
        return TableColumn("Mean", "number", values)
    return TableColumn("Rate", "share", values)


def _arranged(
    *,
    title: str,
    subtitles: Sequence[str],
    draw: Callable[[Area], tuple[Picture, list[Note]]],
    segments: Segments,
    columns: Sequence[TableColumn],
    trust: Sequence[Note],
    warnings: Sequence[Note],
    spoken: Sequence[Note],
) -> Slide:
    """Return a slide whose picture and table take the room that its sentences leave."""
    titles = [paragraph(title, _WIDE, *style, bold=True) for style in _TITLE_STYLES]
    heading = _box("Title", _MARGIN, 18, _WIDE, next((t for t in titles if t.is_whole), titles[-1]))
    source = paragraph(" · ".join(subtitles), _WIDE, 1, colour=SOFT)
    subtitle = _box("Source", _MARGIN, _foot(heading), _WIDE, source)

    colour = WARNING if trust[0].severity is Severity.WARNING else INK
    said = [paragraph(_told(trust), _WIDE, 3, 14, colour=colour)]
    said += [paragraph(_told(warnings), _WIDE, 3, colour=WARNING)] if warnings else []
    place = Area(_MARGIN, HEIGHT - 18 - height_of(said), _WIDE, height_of(said))
    verdict = Box("How far to trust it", place, said, fill="#f1f3f6")

    top, foot = _foot(subtitle) + _GAP, place.y - _CAPTION_HEIGHT
    picture, captions = draw(Area(_MARGIN + 6, top, _PICTURE, foot - top - 4))
    left = _MARGIN + _PICTURE + 2 * _GAP
    featured = _featured(segments, columns[0].values)
    table = _table(featured, columns, Area(left, top, WIDTH - _MARGIN - left, foot - top))
    about_table = _about_table(segments, len(table) // 2, columns[1].heading.lower())
    remarks = [
        _box(name, x, foot, width, paragraph(_told(each), width, 2, colour=SOFT))
        for name, x, width, each in (
            ("About the picture", _MARGIN, _PICTURE, captions),
            ("About the table", left, WIDTH - _MARGIN - left, [about_table]),
        )
    ]
    listed = (f"{label}: {rule}" for _, label, rule in featured)
    return Slide(
        heading, picture, table, [subtitle, *remarks, verdict], [*map(str, spoken), *listed]
    )


def _featured(segments: Segments, figures: Sequence[str | float]) -> list[tuple[int, str, str]]:
    """Return the rank, label and rule of each first segment, unless it lacks the class."""
    labels, rules = segments.labels[:N_FEATURED], segments.rules(N_FEATURED, brief=True)
    if isinstance(segments, LargestLeaves):
        names = segments.model.schema.class_names
        labels = [f"{each}: {names[k]}" for each, k in zip(labels, segments.answers, strict=False)]
    return [
        (rank, labels[rank], rule)
        for rank, rule in enumerate(rules)
        if segments.positive is None or figures[rank] != 0
    ]


def _about_table(segments: Segments, n_shown: int, rows: str) -> Note:
    schema, positive = segments.model.schema, segments.positive
    if isinstance(segments, LargestLeaves):
        return notes.largest_segments(n_shown=n_shown, n_segments=len(segments), rows=rows)
    name = None if positive is None else schema.class_names[positive]
    return notes.top_segments(
        n_shown=n_shown, n_segments=len(segments), name=name, rows=rows, exposure=schema.exposure
    )


def _table(
    featured: Sequence[tuple[int, str, str]], columns: Sequence[TableColumn], area: Area
) -> list[list[Box]]:
    """Return the headings, and two rows for each of the best segments that there is room for."""
    first = area.width - _FIGURES * len(columns)

    def row(y: float, texts: list[Text]) -> list[Box]:
        widths = [first, *[_FIGURES] * len(columns)] if len(texts) > 1 else [area.width]
        starts = np.cumsum([area.x, *widths[:-1]]).tolist()
        height = max(height_of([text]) for text in texts)
        return [
            Box("", Area(x, y, width, height), [text], to_right=x > area.x)
            for x, width, text in zip(starts, widths, texts, strict=True)
        ]

    headings = [paragraph(each.heading, _FIGURES, 2, colour=SOFT) for each in columns]
    rows = [row(area.y, [paragraph("Top segments", first, 1, colour=SOFT), *headings])]
    for rank, label, rule in featured:
        figures = (figure_text(each.values[rank], each.style) for each in columns)
        texts = [paragraph(text, _FIGURES, 2, bold=not i) for i, text in enumerate(figures)]
        above = row(_foot(rows[-1][0]), [paragraph(label, first, 4, bold=True), *texts])
        below = row(_foot(above[0]), [paragraph(rule, area.width, 6, colour=SOFT)])
        if _foot(below[0]) > area.y + area.height:
            break
        rows += [above, below]
    return rows


def _box(name: str, x: float, y: float, width: float, text: Text) -> Box:
    return Box(name, Area(x, y, width, height_of([text])), [text])


def _foot(box: Box) -> float:
    return box.area.y + box.area.height


def _told(said: Sequence[Note]) -> str:
    return " ".join(map(str, said))
