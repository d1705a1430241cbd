"""Say whether a model still holds on a later file: `dtree-lab check`."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from dtree_core.cli.console import model_of, say, scored_file, warn
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.plan import Plan, make_plan
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.project.checking import check_project
from dtree_core.project.project import Project
from dtree_core.scoring.batch import ScoredFile
from dtree_core.scoring.check.checking import check_file
from dtree_core.scoring.check.result import Check
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_core.text.phrases import counted
from dtree_core.trust.actions import acts_by_plan
from dtree_core.trust.groups import GroupComparison

WORSE = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a project file")
    parser.add_argument("file", type=Path, metavar="FILE", help="later rows")
    parser.add_argument("--by", metavar="COLUMN", help="also score each group of this column")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(given: argparse.Namespace) -> int:
    model, project = model_of(given.project)
    chosen = project.options if project else {}
    file, name = scored_file(model, chosen, given.file), given.file.name
    check = check_project(project, file, name) if project else check_file(model, file, name)
    groups = None if given.by is None else check.by_group(given.by, _plan(project, file, name))
    warn([*file.warnings, *check.warnings])
    say(json.dumps(_record(check, groups)) if given.json else "\n".join(_lines(check, groups)))
    return WORSE if check.verdict == "worse" else 0


def _plan(project: Project | None, file: ScoredFile, name: str) -> Plan | None:
    """Return Decide's plan for the file, if that and not the model says whom to act on."""
    if not project or project.opened or not (fit := project.fit) or not acts_by_plan(fit.recipe):
        return None
    analysis = GainsAnalysis(fit, project.loaded.table.frame)
    rows = open_rows(fit.model, RowSource.of_file(name, file, fit.model))
    return make_plan(analysis, project.goal, float(rows.sizes.sum()))


def _record(check: Check, groups: GroupComparison | None) -> dict[str, Any]:
    return {
        "verdict": check.verdict,
        "message": str(check.headline),
        "score": check.score.key,
        "then": check.then,
        "now": check.now,
        "interval": check.interval,
        "rows": check.n_rows,
        "training_rows": check.n_learnt,
        "test_rows": check.n_tested,
        "segments": _records(check.notable_segments().sort_values("rank")),
        "shifted": [shift.column for shift in check.shifts],
        "groups": _records(groups.table()) if groups else [],
    }


def _records(table: pd.DataFrame) -> list[Any]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _lines(check: Check, groups: GroupComparison | None) -> Iterator[str]:
    yield from map(str, [check.headline, *check.details, *check.about_segments])
    if n_broken := int(check.segment_table["broken"].sum()):
        for each in check.notable_segments(n_broken).to_dict("records"):
            then, now = (check.rate_text(each[key]) for key in ("rate_then", "rate_now"))
            label = f"{each['segment']} ({each['rule']})"
            yield f"  {label}: {check.rate_name} {then} then, {now} now."
    yield from map(str, check.about_shifts)
    yield from (f"  {shift.sentences}" for shift in check.shifts)
    if groups:
        yield from map(str, filter(None, [*groups.findings, groups.action_rule]))
        label, values = in_sentence(check.score.label), groups.figures["score"].value
        for name, n_rows, value in zip(groups.names, groups.n_rows, values, strict=True):
            figure = "unknown" if pd.isna(value) else score_text(value, check.score)
            yield f"  {name}: {label} {figure} on {counted(n_rows, 'row')}."
