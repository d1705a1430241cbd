"""A model as one HTML file that opens offline. It holds figures about the rows, never the rows."""

import json
from html import escape
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from dtree_core.data.dataset import Dataset
from dtree_core.data.phrases import counted
from dtree_core.evaluation.fit import Fit, baseline_fold_scores, baseline_score
from dtree_core.export.rules import to_rules
from dtree_core.models.ensemble import trees_of
from dtree_core.models.model import Model
from dtree_core.models.wording import size_text
from dtree_core.selection.scores import score_for, scores_for
from dtree_ui.algorithms import algorithm_of
from dtree_ui.pruning.scored import score_curve
from dtree_ui.text import gap_text, score_text
from dtree_ui.widgets.tree_view import assets
from dtree_ui.widgets.tree_view.scene import Marks, Scene

#: The largest so many nodes can be unfolded, over all the trees.
MOST_NODES = 4000


def make_report(model: Model, fit: Fit | None, source_name: str) -> str:
    trees = trees_of(model)
    sections, scripts = [], []
    if fit:
        sections.append(_section("Scores", _table(_scores(fit))))
    if trees:
        most = MOST_NODES // len(trees)
        cut = any(tree.n_nodes > most for tree in trees)
        note = (
            f"<p>The {most:,} largest nodes can be unfolded. The rules list every leaf.</p>" * cut
        )
        sections.append(_section("The tree", f'{note}<p id="trials"></p><div id="tree"></div>'))
        views = [Scene(tree).payload(Marks(), first=most) for tree in trees]
        scripts += [assets.script(), f"const trees = {_as_script(views)};", _read("report.js")]
    if fit:
        method, score = (
            algorithm_of(fit.estimator).pruning(fit.estimator, fit.study)[0],
            score_for(fit.study.task),
        )
        scored = score_curve(method.curve(score), method, fit.study, score)
        chart = json.loads(
            scored.chart(scored.nearest(model.size))
            .update_layout(template="plotly_white")
            .to_json()
        )
        chart["config"] = {"displayModeBar": False, "responsive": True}
        note = f"{method.explanation} The upright line marks the size nearest to this model's."
        sections.append(_section("Pruning", f'<p>{escape(note)}</p><div id="pruning"></div>'))
        scripts += [
            get_plotlyjs(),
            f"Plotly.newPlot('pruning', {_as_script(chart)});",
        ]
    sections.append(_section("Rules", f"<pre>{escape(to_rules(model))}</pre>"))
    if fit:
        sections.append(
            _section("Data", f"<p>{escape(_about(fit))}</p>{_table(_columns(fit.study.train))}")
        )
        settings = pd.DataFrame(
            [(name, str(value)) for name, value in fit.estimator.get_params().items()],
            columns=["Setting", "Value"],
        )
        changed = "<p>The model was pruned or edited after training.</p>" * (not fit.reproducible)
        sections.append(_section("Settings", changed + _table(settings)))
    return Template(_read("report.html")).substitute(
        title=escape(f"Predicting {model.schema.target}"),
        subtitle=escape(" · ".join([source_name, *([fit.title] if fit else []), size_text(model)])),
        style=assets.style(),
        sections="\n".join(sections),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _as_script(value: object) -> str:
    """Without `<`, no text in it can end the script."""
    return json.dumps(value).replace("<", "\\u003c")


def _section(title: str, content: str) -> str:
    return f"<h2>{title}</h2>\n{content}"


def _table(table: pd.DataFrame) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in table)
    rows = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in table.to_numpy())
    return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _scores(fit: Fit) -> pd.DataFrame:
    study, rows = fit.study, []
    for score in scores_for(study.task):
        row = {"Score": score.label, "Training": score_text(fit.train_score(score), score)}
        if fit.cv:
            mean, error = fit.cv.summary(score)
            name = "Cross-validation" + " (optimistic)" * fit.cv.optimistic
            row[name] = f"{score_text(mean, score)} ± {gap_text(error, score)}"
        baseline = float(baseline_fold_scores(study, score).mean())
        if study.test and (tested := fit.test_score(score)) is not None:
            row["Test"], baseline = (
                score_text(tested, score),
                baseline_score(study.train, study.test, score),
            )
        rows.append(row | {"Baseline": score_text(baseline, score)})
    return pd.DataFrame(rows)


def _about(fit: Fit) -> str:
    train, test = fit.study.train, fit.study.test
    text = f"Trained on {counted(train.n_rows, 'row')}"
    text += (
        f" and tested on {test.n_rows:,}, divided with seed {fit.study.problem.seed}."
        if test
        else "."
    )
    shares = zip(
        train.schema.class_names,
        train.class_weights() / train.n_rows if train.n_classes else [],
        strict=True,
    )
    classes = ", ".join(f"{name} {share:.1%}" for name, share in shares)
    return f"{text} Classes: {classes}." if classes else text


def _columns(train: Dataset) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": column.name,
            "Kind": f"{len(column.levels):,} categories"
            if column.is_categorical
            else column.kind.value,
            "Blank": f"{np.isnan(values).mean():.1%}",
        }
        for column, values in zip(train.schema.features, train.columns, strict=True)
    )
