"""A model as one HTML file that opens offline. It holds figures about the rows, never the rows."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from dtree_core.data.dataset import Dataset
from dtree_core.data.phrases import counted, share_text
from dtree_core.evaluation.fit import Fit, baseline_fold_scores, baseline_score
from dtree_core.evaluation.pruning import Pruning
from dtree_core.export.rules import to_rules
from dtree_core.models.ensemble import trees_of
from dtree_core.models.model import Model
from dtree_core.models.wording import size_text
from dtree_core.recipes.recipe import Recipe
from dtree_core.selection.scores import Score
from dtree_ui.text import capitalised, gap_text, score_text
from dtree_ui.widgets.pruning_curve import score_curve
from dtree_ui.widgets.tree_view import assets
from dtree_ui.widgets.tree_view.scene import Marks, Scene

#: The largest so many nodes can be unfolded, over all the trees.
MOST_NODES = 4000

Rows = list[dict[str, str]]

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def make_report(model: Model, fit: Fit | None, source_name: str, score: Score) -> str:
    """`score` is that of the pruning chart."""
    trees = trees_of(model)
    most = MOST_NODES // max(len(trees), 1)
    return _TEMPLATES.get_template("report.html").render(
        target=model.schema.target,
        subtitles=[source_name, *([fit.title] if fit else []), size_text(model)],
        rules=to_rules(model),
        trees=[Scene(tree).payload(Marks(), first=most) for tree in trees],
        most_nodes=most if any(tree.n_nodes > most for tree in trees) else None,
        training=_training(fit, score) if fit else None,
        style=assets.style(),
        tree_view=assets.script(),
    )


def _training(fit: Fit, score: Score) -> dict[str, Any]:
    recipe, method = fit.recipe, fit.recipe.methods[0]
    curve = Pruning(recipe.with_steps(()), method.key, fit.study).curve(score)
    scored = score_curve(curve, method, fit.study, score)
    chart = scored.chart(scored.nearest(fit.model.size)).update_layout(template="plotly_white")
    config = {"displayModeBar": False, "responsive": True}
    return {
        "scores": _scores(fit),
        "score": score.label,
        "source": recipe.unpruned(method.key).title,
        "method": method.explanation,
        "chart": json.loads(chart.to_json()) | {"config": config},
        "plotly": get_plotlyjs(),
        "about": _about(fit),
        "columns": _columns(fit.study.train),
        "settings": _settings(recipe),
        "steps": [capitalised(step.title) for step in recipe.steps],
    }


def _settings(recipe: Recipe) -> Rows:
    settings = recipe.spec.settings(recipe.task)
    return [
        {"Setting": setting.label, "Value": setting.text(recipe.setting(name))}
        for name, setting in settings.items()
    ]


def _scores(fit: Fit) -> Rows:
    study, rows = fit.study, []
    for score in fit.recipe.scores:
        row = {"Score": score.label, "Training": score_text(fit.train_score(score), score)}
        if fit.cv:
            summary = fit.cv_summary(score)
            name = "Cross-validation (optimistic)" if fit.cv.optimistic else "Cross-validation"
            row[name] = (
                f"{score_text(summary[0], score)} ± {gap_text(summary[1], score)}"
                if summary
                else "None"
            )
        baseline = float(baseline_fold_scores(study, score).mean())
        if study.test and (tested := fit.test_score(score)) is not None:
            row["Test"], baseline = (
                score_text(tested, score),
                baseline_score(study.train, study.test, score),
            )
        name = "Baseline, test" if study.test else "Baseline, cross-validation"
        rows.append(row | {name: score_text(baseline, score)})
    return rows


def _about(fit: Fit) -> str:
    train, test = fit.study.train, fit.study.test
    rows, seed = counted(train.n_rows, "row"), fit.study.problem.seed
    text = (
        f"Trained on {rows} and tested on {test.n_rows:,}, divided with seed {seed}."
        if test
        else f"Trained on {rows}."
    )
    shares = zip(
        train.schema.class_names,
        train.class_weights() / train.n_rows if train.n_classes else [],
        strict=True,
    )
    classes = ", ".join(f"{name} {share_text(share, 1)}" for name, share in shares)
    return f"{text} Classes: {classes}." if classes else text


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
