"""Gather what the report, the workbook and the slide say of a plan and its model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from dtree_core.decisions.budget import Budget
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.plan import Plan
from dtree_core.lazy import cached_property
from dtree_core.model_selection.scores import Score
from dtree_core.models.monotone import broken_constraints
from dtree_core.project.project import Project
from dtree_core.reports import notes
from dtree_core.reports.account import (
    Account,
    account_of,
    rank_open_rows,
    table_source,
    warnings_of_check,
)
from dtree_core.reports.methods_text import method_lines, methods_paragraph, reference_list
from dtree_core.reports.plan_verdict import caveats_beside
from dtree_core.scoring.check.result import Check
from dtree_core.text.notes import Note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, share_text, shortened
from dtree_core.trust.learning_curve import LearningCurve
from dtree_core.trust.stability import Stability
from dtree_core.trust.verdict import Verdict, verdict_of

#: On the one page: how many segments, and how many characters of one rule and of them all.
FEWEST_TOP, MOST_TOP, LONGEST_TOP_RULE, TOP_RULES = 5, 12, 170, 1200

Style = Literal["text", "count", "share", "number", "lift"]

_STYLES: dict[Style, Callable[[float], str]] = {
    "count": count_text,
    "share": partial(share_text, digits=1),
    "number": partial(number_text, digits=4),
    "lift": "{:.2f}".format,
}


def figure_text(value: str | float, style: Style) -> str:
    if isinstance(value, str):
        return value
    return _STYLES[style](value) if np.isfinite(value) else "–"


class TableColumn(NamedTuple):
    """One column of a table."""

    heading: str
    style: Style
    values: Sequence[str | float]


@dataclass(frozen=True, eq=False)
class Summary:
    account: Account
    source_name: str
    score: Score
    #: The slow analyses, if they are at hand. A summary never waits for them.
    stability: Stability | None = None
    learning: LearningCurve | None = None
    #: Whether the model holds on a later file, if there is one.
    check: Check | None = None
    #: If not, its title is of the model's answers for every class.
    is_of_plan: bool = True

    @classmethod
    def of(cls, project: Project, **at_hand: Any) -> "Summary":
        """Return the summary of a project's model and goal, for its own table's open rows."""
        fit, goal = project.with_model().fit, project.goal
        assert fit
        analysis = GainsAnalysis(fit, project.loaded.table.frame, goal.lowest_first)
        account = account_of(analysis, goal, rank_open_rows(analysis, table_source(project)))
        return cls(account, project.loaded.name, project.score, **at_hand)

    @property
    def plan(self) -> Plan:
        return self.account.plan

    @property
    def analysis(self) -> GainsAnalysis:
        return self.plan.analysis

    @property
    def title(self) -> str:
        target, name = self.analysis.rows.schema.target, self.analysis.class_name
        return f"Predicting {target}" + (f": “{name}”" if name and self.is_of_plan else "")

    @property
    def findings(self) -> list[Note]:
        """Return the account's notes, with the headline first, and what puts them in doubt."""
        listed, check = self.account.listed, self.check
        said = [*self.account.findings, *caveats_beside(self.verdict, self.plan, self.score)]
        said += broken_constraints(self.analysis.fit.model).values()
        if listed is None:
            return said
        is_checked = check and check.file_name == listed.rows.source.name
        of_check = warnings_of_check(check, listed) if check and is_checked else []
        return [*said, *of_check, *listed.rows.cell_warnings]

    @cached_property
    def instructions(self) -> list[Note]:
        """Return the notes that say what to do with a new row."""
        plan, analysis, decision = self.plan, self.analysis, self.plan.decision
        estimate, listed = analysis.segments.estimate_name, self.account.listed
        if decision is None and not isinstance(plan, Budget):
            names, answer = analysis.rows.schema.class_names, plan.reported_answers[0]
            if len(names) > 2 and plan.goal.basis != "mistakes" and answer != plan.positive:
                return [notes.act_on_no_row()]
            return [notes.treat_rows_alike(name=names[answer])]
        if decision is None:
            return [notes.act_in_order(estimate=estimate, lowest=analysis.segments.sign < 0)]
        used = analysis.fit.recipe.decision
        is_unused = used is None or used.title != decision.title
        unused = [notes.decision_not_in_model(kind=decision.kind)] if is_unused else []
        if decision.cutoff is None:
            return [notes.answer_by_least_cost(), *unused]
        said = [notes.act_from_cutoff(estimate=estimate, cutoff=decision.cutoff)]
        if listed:
            answers = decision.applied_to(analysis.fit.model).decide(listed.ranking.outputs)
            n_taken, n_acted = int(np.sum(answers == analysis.positive)), int(listed.acted.sum())
            if n_taken != n_acted:
                said.append(notes.cutoff_differs_from_list(n_by_cutoff=n_taken, n_acted=n_acted))
        elif isinstance(plan, Budget):
            said += plan.cutoff_notes
        return [*said, *unused]

    @cached_property
    def verdict(self) -> Verdict:
        """Return the verdict, with the table's warnings first and what was not checked last."""
        fit = self.analysis.fit
        # The refits of an edited tree are of the tree before the edits.
        stability, curve = (None, None) if fit.recipe.is_edited else (self.stability, self.learning)
        verdict = verdict_of(fit, self.score, stability, curve)
        findings = [*verdict.findings]
        if stability is None or curve is None:
            findings.append(notes.not_checked(stability=stability is None, more_rows=curve is None))
        return replace(verdict, findings=findings)

    @property
    def trust(self) -> list[Note]:
        """Return the verdict in brief: its headline, the first warnings, and what it left out."""
        unchecked = [each for each in self.verdict.findings if each.code == "not_checked"]
        return [*self.verdict.in_brief, *unchecked]

    @cached_property
    def method(self) -> dict[str, str]:
        return method_lines(self.account, self.source_name)

    @cached_property
    def methods_paragraph(self) -> str:
        return methods_paragraph(self.analysis.fit, self.source_name)

    @property
    def references(self) -> list[str]:
        return reference_list(self.analysis.fit.recipe)

    @cached_property
    def n_top(self) -> int:
        """Return how many segments the one page shows: those acted on, as far as there is room."""
        rules = self.analysis.segments.rules(MOST_TOP, brief=True)
        n_fitting = np.sum(
            np.cumsum([len(shortened(rule, LONGEST_TOP_RULE)) for rule in rules]) <= TOP_RULES
        )
        n_acted = np.flatnonzero(self.account.acted > 0).max(initial=0) + 1
        return int(min(n_fitting, max(n_acted, FEWEST_TOP)))

    def segments(self, most: int | None = None, *, brief: bool = False) -> list[TableColumn]:
        """Return the first `most` segments' figures.

        If `brief`, it has short rules and only the main figures.
        """
        analysis, listed = self.analysis, self.account.listed
        sizes, taken = listed.counts if listed else (0, self.account.acted)
        rules = analysis.segments.rules(most, brief=brief)
        if brief:
            rules = [shortened(rule, LONGEST_TOP_RULE) for rule in rules]
        table = analysis.table.assign(
            rank=lambda table: table.index + 1,
            segment=analysis.segments.labels,
            size=sizes,
            taken=taken,
        ).head(len(rules))
        columns = self._columns(table.assign(rule=rules), brief=brief)
        return [each for each in columns if each.heading]

    def _columns(self, table: pd.DataFrame, *, brief: bool) -> list[TableColumn]:
        def column(key: str, heading: str, style: Style, shown: bool = True) -> TableColumn:
            return TableColumn(heading * shown, style, table[key].tolist() if shown else [])

        analysis, is_number = self.analysis, self.analysis.positive is None
        style: Style = "number" if is_number else "share"
        has_gains, has_test = analysis.has_gains, analysis.fit.experiment.test is not None
        has_list = self.account.listed is not None
        figure, rows = "Mean" if is_number else "Rate", "test" if has_test else "training"
        return [
            column("rank", "Rank", "count"),
            column("segment", "Segment", "text"),
            column("rule", "Rule", "text"),
            column("size", "Open rows", "count", has_list),
            column("taken", "To act on", "count", has_list),
            column("taken", "Acted on", "share", not has_list),
            column("all_rate", f"{figure}, all rows", style, has_test),
            column("rows", f"{rows.title()} rows", "count"),
            column("weight", "Weight", "number", bool(analysis.rows.schema.weight) and not brief),
            column("rate", f"{figure}, {rows} rows", style),
            column("low", "95% from", style),
            column("high", "95% to", style),
            column("most_low", "Middle 80% from", style, self._has_range),
            column("most_high", "Middle 80% to", style, self._has_range),
            column("lift", "Lift", "lift", has_gains and not (brief and is_number)),
            column("difference", "Difference", "number", is_number and not has_gains),
            column("cumulative_rows", "Rows so far", "share", not brief),
            column("cumulative_gain", "Gain so far", "share", has_gains and not brief),
        ]

    @property
    def _has_range(self) -> bool:
        return self.analysis.positive is None and bool(
            self.analysis.table["most_low"].notna().any()
        )

    def about_segments(self, most: int | None = None) -> list[Note]:
        analysis, n_segments = self.analysis, len(self.analysis.segments)
        said = [
            notes.segments_explained(
                name=analysis.class_name if analysis.positive is not None else None,
                has_test=analysis.fit.experiment.test is not None,
                has_range=self._has_range,
                exposure=analysis.rows.schema.exposure,
            )
        ]
        if most is not None and most < n_segments:
            said.insert(0, notes.first_segments(n_shown=most, n_segments=n_segments))
        return said
