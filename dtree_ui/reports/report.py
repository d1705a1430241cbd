"""Write a plan and its model as one HTML file that opens offline, and holds no rows."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from dtree_core.codegen.rules import to_rules
from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import gap_text, score_text
from dtree_core.models.ensemble import Ensemble, trees_of
from dtree_core.models.impurity import class_shares
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.render.figure import UNTITLED
from dtree_core.render.slide.preview import picture_svg
from dtree_core.render.slide.shapes import Area
from dtree_core.render.svg import readable_depth, tree_svg
from dtree_core.render.view import assets
from dtree_core.render.view.scene import Marks, Scene
from dtree_core.reports.check_section import check_section
from dtree_core.reports.picture import picture_of
from dtree_core.reports.summary import Summary, TableColumn, figure_text
from dtree_core.text.phrases import share_text
from dtree_core.training.fit import Fit, baseline_fold_scores, baseline_score
from dtree_core.training.pruning_curves import Pruning
from dtree_ui.widgets.charts import gains as charts
from dtree_ui.widgets.pruning_curve import score_curve

#: The largest so many nodes can be unfolded, over all the trees.
MOST_NODES = 4000
MOST_SEGMENTS, MOST_PRINTED_LEAVES = 200, 8
#: The pruning chart refits the model many times, so it is drawn for training rows of at most so
#: many cells, counted once for each trial of boosting.
MOST_CELLS_TO_PRUNE = 200_000
#: In pixels: A4, less its margins.
CHART_WIDTH = 680
#: In points: the room for the opening picture, on a laptop and on a phone.
SCREENS = {"wide": Area(0, 0, 860, 300), "narrow": Area(0, 0, 310, 290)}

Rows = list[dict[str, str]]

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def make_report(summary: Summary) -> str:
    """Return the HTML report of a plan and its model."""
    fit = summary.analysis.fit
    return _page(
        fit.model,
        title=summary.title,
        subtitles=[summary.source_name, fit.recipe.title_of(fit.model)],
        findings=_findings(summary),
        training=_training(fit, summary.score),
    )


def model_report(model: Model, file_name: str) -> str:
    """Return the HTML report of a saved model, which has no rows to give findings."""
    title = f"Predicting {model.schema.target}"
    return _page(model, title=title, subtitles=[file_name], findings=None, training=None)


def _page(model: Model, *, subtitles: list[str], **parts: Any) -> str:
    trees = trees_of(model)
    most = MOST_NODES // max(len(trees), 1)
    return _TEMPLATES.get_template("report.html").render(
        subtitles=[*subtitles, size_text(model)],
        rules=to_rules(model),
        trees=[Scene(tree, one_detail=True).payload(Marks(), first=most) for tree in trees],
        printed_tree=_picture(trees[0]) if trees else None,
        most_nodes=most if any(tree.n_nodes > most for tree in trees) else None,
        style=assets.style(),
        tree_view=assets.script(),
        **parts,
    )


def _picture(tree: Tree) -> str:
    return _address(tree_svg(tree, depth=readable_depth(tree, MOST_PRINTED_LEAVES), style=UNTITLED))


def _opening(summary: Summary, area: Area) -> dict[str, Any]:
    picture, caption = picture_of(summary, area)
    return {"address": _address(picture_svg(picture)), "caption": caption}


def _address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _findings(summary: Summary) -> dict[str, Any]:
    chart = charts.outcome_chart(summary.account)
    check = check_section(summary.check) if summary.check else None
    return {
        "summary": summary,
        "pictures": {screen: _opening(summary, area) for screen, area in SCREENS.items()},
        "check": check,
        "checked_segments": _rows(check.segments) if check else [],
        "chart": _plotted(chart, height=230) if chart else None,
        "top": _rows(summary.segments(summary.n_top, brief=True)),
        "about_top": summary.about_segments(summary.n_top),
        "segments": _rows(summary.segments(MOST_SEGMENTS)),
        "about_segments": summary.about_segments(MOST_SEGMENTS),
    }


def _plotted(chart: go.Figure, height: int) -> dict[str, Any]:
    """Return a chart's JSON at a fixed width, since plotly does not lay it out again to print."""
    chart.update_layout(template="plotly_white", width=CHART_WIDTH, height=height, font_size=11)
    chart.update_yaxes(title_font_size=11).update_xaxes(title_font_size=11)
    return json.loads(chart.to_json()) | {"config": {"displayModeBar": False}}


def _rows(columns: list[TableColumn]) -> Rows:
    texts = [[figure_text(value, each.style) for value in each.values] for each in columns]
    headings = [each.heading for each in columns]
    return [dict(zip(headings, row, strict=True)) for row in zip(*texts, strict=True)]


def _training(fit: Fit, score: Score) -> dict[str, Any]:
    train = fit.experiment.train
    n_members = len(fit.model.members) if isinstance(fit.model, Ensemble) else 1
    is_quick = train.columns.size * n_members <= MOST_CELLS_TO_PRUNE
    return {
        "scores": _scores(fit),
        "pruning": _pruning(fit, score) if is_quick else None,
        "plotly": get_plotlyjs(),
        "classes": _classes(train),
        "columns": _columns(train),
    }


def _pruning(fit: Fit, score: Score) -> dict[str, Any]:
    recipe, method = fit.recipe, fit.recipe.methods[0]
    curve = Pruning(recipe.with_steps(()), method.key, fit.experiment).curve(score)
    scored = score_curve(curve, method, fit.experiment, score)
    return {
        "score": score.label,
        "source": recipe.unpruned(method.key).title,
        "is_edited": recipe.is_edited,
        "method": method.explanation,
        "chart": _plotted(scored.chart(scored.nearest(fit.model.size)), height=320),
    }


def _scores(fit: Fit) -> Rows:
    experiment, rows = fit.experiment, []
    for score in fit.recipe.scores_on(fit.experiment.train):
        row = {"Score": score.label, "Training": score_text(fit.train_score(score), score)}
        if fit.cv:
            summary = fit.cv_summary(score)
            name = "Cross-validation (optimistic)" if fit.cv.optimistic else "Cross-validation"
            row[name] = score_text(summary[0], score) if summary else "None"
            if summary and len(experiment.folds) > 1:
                row[name] += f" ± {gap_text(summary[1], score)}"
        baseline = float(baseline_fold_scores(experiment, score).mean())
        if experiment.test and (tested := fit.test_score(score)) is not None:
            row["Test"], baseline = (
                score_text(tested, score),
                baseline_score(experiment.train, experiment.test, score),
            )
        name = "Baseline, test" if experiment.test else "Baseline, cross-validation"
        rows.append(row | {name: score_text(baseline, score)})
    return rows


def _classes(train: Dataset) -> str:
    shares = class_shares(train.class_weights()) if train.n_classes else np.empty(0)
    pairs = zip(train.schema.class_names, shares, strict=True)
    return ", ".join(f"{name} {share_text(share, 1)}" for name, share in pairs)


def _columns(train: Dataset) -> Rows:
    return [
        {
            "Column": column.name,
            "Kind": f"{len(column.levels):,} categories"
            if column.is_categorical
            else column.kind.value,
            "Blank": share_text(np.isnan(values).mean(), 1),
        }
        for column, values in zip(train.schema.features, train.columns, strict=True)
    ]
