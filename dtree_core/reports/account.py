"""Give a plan's findings and key figures, the same for every page, file and command.

With rows whose outcome is open, it is read off their list. With none, it is a test on past rows.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dtree_core.decisions import notes
from dtree_core.decisions.budget import Budget
from dtree_core.decisions.cost_plan import CostPlan
from dtree_core.decisions.expectation import Interval, Strata, sum_of
from dtree_core.decisions.gains import Gains
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import Goal
from dtree_core.decisions.plan import Plan, make_plan, source_of_figures
from dtree_core.decisions.rate_plan import RatePlan
from dtree_core.decisions.segments import Segments
from dtree_core.models.tree import Tree
from dtree_core.project.project import Project
from dtree_core.project.superseded_rows import superseded_rows
from dtree_core.scoring.action_list import ActionList, Ranking
from dtree_core.scoring.check.result import Check
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_core.text.notes import Note, Severity, warnings_among
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text, shortened

#: Shifts put a list in doubt if they move this share of the rows, or as many as this share of those
#: acted on: a few rows that move can fill a short list.
MANY_MOVED, MANY_OF_LIST = 0.1, 1 / 3


class KeyFigure(NamedTuple):
    label: str
    value: str
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Account:
    """A plan's outcome: its list of rows if there is one, its findings and its key figures."""

    plan: Plan
    #: None for a test on past rows.
    listed: ActionList | None
    #: The headline comes first.
    findings: list[Note]
    #: Three, or none if there is nothing to decide.
    figures: list[KeyFigure]
    #: What is expected of the open rows, or else what the past rows gave.
    gains: Gains
    #: The share of each segment that is acted on.
    acted: np.ndarray
    #: The share of the rows that is acted on. For past rows and for counts, it is of their weight.
    share: float
    #: What the list should reach: rows of the class of interest, or the total of a number.
    reach: Interval | None = None

    @property
    def analysis(self) -> GainsAnalysis:
        return self.plan.analysis

    @property
    def is_by_weight(self) -> bool:
        """Return whether `share` is of the rows' weight."""
        if self.listed:
            return self.listed.rows.counts is not None
        return self.analysis.rows.schema.weight is not None

    @property
    def curve_shares(self) -> np.ndarray:
        """Return the shares at which to draw the gains: each percent, first steps, the plan's."""
        return np.unique([*np.linspace(0, 1, 101), *self.gains.share[:200], self.share])


def table_source(project: Project) -> RowSource:
    """Return a project's own table, with the rows that its filters set aside."""
    loaded, superseded = project.loaded, partial(superseded_rows, project)
    frame = loaded.unprepared.table.frame
    return RowSource(loaded.name, loaded.cells, frame, lambda: frame, superseded)


def rank_open_rows(analysis: GainsAnalysis, source: RowSource) -> Ranking | None:
    """Return the ranking of a file's open rows, or None if it has none."""
    rows = open_rows(analysis.fit.model, source, has_counts=analysis.has_counts)
    return Ranking.of(rows, analysis.segments) if len(rows) else None


def account_of(analysis: GainsAnalysis, goal: Goal, ranking: Ranking | None) -> Account:
    """Return the account of a goal for these open rows or, with None, for past rows."""
    if ranking is None:
        return _of_past_rows(make_plan(analysis, goal))
    plan = make_plan(analysis, goal, float(ranking.rows.sizes.sum()))
    if isinstance(plan, Budget):
        return _of_list(plan, ranking.list_for_share(plan.share))
    return _of_list(plan, ranking.list_for_answers(plan.answers(ranking.outputs)))


def saved_model_list(ranking: Ranking, goal: Goal) -> tuple[ActionList, list[Note]]:
    """Return a budget's list and its findings, for a model with no rows to say what to expect."""
    share = goal.share_of(float(ranking.rows.sizes.sum()))
    listed = ranking.list_for_share(share)
    headline = notes.list_without_test(n_acted=int(listed.acted.sum()), n_rows=len(listed.rows))
    return listed, [headline, *listed.notes, *_spending(listed, share)]


def caveats_of_check(check: Check, listed: ActionList) -> list[Note]:
    """Return what a check of the list's file says against expecting it to go as past rows did."""
    name = check.file_name
    said = [notes.list_may_fall_short(name=name)] if check.verdict == "worse" else []
    moved = {shift.column: shift.n_moved for shift in check.shifts if shift.n_moved}
    if moved and listed.acted.any():
        share = min(sum(moved.values()) / check.n_rows, 1.0)
        if share >= min(MANY_MOVED, MANY_OF_LIST * listed.acted.mean()):
            said.append(
                notes.list_rests_on_shifted_columns(name=name, columns=tuple(moved), share=share)
            )
    return said


def warnings_of_check(check: Check, listed: ActionList) -> list[Note]:
    """Return the check's caveats on the list, and its own warnings on the predictions."""
    own = (each for each in check.warnings if each not in check.row_warnings)
    return [*caveats_of_check(check, listed), *own]


def _of_past_rows(plan: Plan) -> Account:
    analysis, (headline, *others) = plan.analysis, plan.findings
    if isinstance(plan, Budget):
        share, figures = plan.share, _past_budget_figures(plan)
        others += [_ending(analysis.segments, plan.acted)] if figures else []
    elif isinstance(plan, RatePlan):
        share = plan.reach[0]
        acted = KeyFigure("Acted on", share_text(share), "of past rows")
        figures = [acted, *_rate_figures(plan)] if plan.decision else []
    else:
        share, figures = plan.reach[0], _past_cost_figures(plan)
    findings = [headline, notes.tested_on_past_rows(), *others, source_of_figures(analysis)]
    return Account(plan, None, findings, figures, analysis.gains, plan.acted, share)


def _past_budget_figures(budget: Budget) -> list[KeyFigure]:
    analysis, share = budget.analysis, budget.share
    if not share or not (analysis.positive is None or analysis.has_gains):
        return []
    mean, overall = analysis.gains.mean_within(share), analysis.gains.overall
    acted = KeyFigure("Acted on", notes.budget_text(share), "of past rows")
    if analysis.positive is None:
        unit = analysis.rows.schema.exposure
        own = KeyFigure("Their mean", number_text(mean, 4), f"per unit of {unit}" if unit else "")
        return [acted, own, _difference(mean, overall, analysis.rows_name)]
    gain, low, high = map(share_text, budget.reach)
    reached = KeyFigure(f"{_name(analysis)} reached", gain, f"95% interval: {low} to {high}")
    return [acted, reached, _lift(mean, overall)]


def _past_cost_figures(plan: CostPlan) -> list[KeyFigure]:
    if plan.decision is None:
        return []
    (share, gain), sign = plan.reach, -1 if plan.goal.basis == "action" else 1
    alone = number_text(sign * float(plan.one_answer_costs.min()) + 0.0)
    return [
        KeyFigure("Acted on", share_text(share), "of past rows"),
        KeyFigure(f"{_name(plan.analysis)} reached", "–" if gain is None else share_text(gain)),
        KeyFigure(
            "Earned per row" if sign < 0 else "Cost per row",
            number_text(sign * plan.cost + 0.0),
            f"{alone} with no model",
        ),
    ]


def _rate_figures(plan: RatePlan) -> list[KeyFigure]:
    figures = []
    for measure, found in plan.reported.items():
        value, low, high = map(share_text, found) if found else "–––"
        remark = f"95% interval: {low} to {high}" if found else ""
        figures.append(KeyFigure(f"{measure.capitalize()} on past rows", value, remark))
    return figures


def _of_list(plan: Plan, listed: ActionList) -> Account:
    analysis, rows, order = plan.analysis, listed.rows, listed.order
    sizes, weights, (n_open, n_taken) = rows.sizes, rows.weights, listed.counts
    strata, places = _strata(plan, listed)
    targets = analysis.segments.targets(analysis.rows)
    expected = strata.expected(targets)
    steps = np.unique(places, return_index=True, return_inverse=True)
    totals = (np.bincount(steps[2], each) for each in (sizes, weights * expected))
    gains = Gains.of_steps(listed.ranking.estimates[steps[1]], *totals)

    spent, n_acted = float(sizes @ listed.acted), int(listed.acted.sum())
    marks = {"n_acted": n_acted, "n_rows": len(order)}
    figures: list[KeyFigure] = []
    reach, is_number = None, analysis.positive is None
    if not weights @ listed.acted or not (is_number or analysis.has_gains):
        said = [notes.list_marks(**marks)]
    else:
        reach = strata.total(targets, weights * listed.acted, None if is_number else (0, 1))
        overall = float(np.average(expected, weights=weights))
        headline, figures = _expectation(analysis, listed, reach, overall)
        said = [headline]
    said += listed.notes
    if isinstance(plan, Budget):
        said += _spending(listed, plan.share)
    elif isinstance(plan, RatePlan):
        said += [note for note in plan.findings if note.severity is Severity.INFO]
        figures[1:] = _rate_figures(plan) if figures else []
    elif plan.decision:
        cost, figure = _expected_cost(plan, strata, listed)
        said.insert(1, cost)
        said += plan.origin
        figures[2:] = [figure] if figures else []
    if n_acted or not isinstance(plan, Budget):
        said += warnings_among(plan.findings)
    said.append(source_of_figures(analysis))
    acted = n_taken / np.maximum(n_open, 1)
    return Account(plan, listed, said, figures, gains, acted, spent / float(sizes.sum()), reach)


def _strata(plan: Plan, listed: ActionList) -> tuple[Strata, np.ndarray]:
    """Return the strata of the held-out and the open rows, and each open row's place."""
    analysis, ranking = plan.analysis, listed.ranking
    held, segments = analysis.rows, analysis.segments
    estimates = np.append(
        analysis.fit.reported.outputs[:, segments.positive or 0], ranking.estimates
    )
    keys = [np.append(analysis.segment_of_rows, ranking.segment_of), -segments.sign * estimates]
    if not isinstance(plan, Budget):
        keys.append(np.append(plan.reported_answers != plan.positive, ~listed.acted))
    order, places = np.lexsort(keys), np.zeros(len(estimates), np.int64)
    places[order[1:]] = np.cumsum(np.any([np.diff(key[order]) != 0 for key in keys], axis=0))
    past, new = np.split(places, [held.n_rows])
    return Strata(held, past, new, int(new[listed.acted].max(initial=-1))), new


def _expectation(
    analysis: GainsAnalysis, listed: ActionList, reach: Interval, overall: float
) -> tuple[Note, list[KeyFigure]]:
    """Return the headline and the key figures of a list. `overall` is expected of an open row."""
    rows, n_acted = listed.rows, int(listed.acted.sum())
    schema = analysis.rows.schema
    spent, target = float(rows.weights @ listed.acted), schema.answer_name
    acted = KeyFigure("To act on", f"{n_acted:,}", f"of {len(rows):,} open rows")
    if analysis.positive is None:
        mean, low, high = reach.times(1 / spent)
        headline = notes.list_should_average(
            n_acted=n_acted, target=target, mean=mean, low=low, high=high, at_random=overall
        )
        label = f"Expected per unit of {schema.exposure}" if schema.exposure else "Expected mean"
        expected = KeyFigure(label, number_text(mean, 4), _between(low, high, 4))
        return headline, [acted, expected, _difference(mean, overall, "open rows")]
    found, (low, high) = reach.value, map(round, reach.of_count(spent)[1:])
    headline = notes.list_should_reach(
        n_acted=n_acted, weight=None if rows.counts is None else spent, target=target,
        name=analysis.class_name, found=found, low=low, high=high, at_random=spent * overall,
    )  # fmt: skip
    remark = f"95% interval: {low:,} to {high:,}"
    expected = KeyFigure(f"Expected {_name(analysis)}", notes.about_text(found), remark)
    return headline, [acted, expected, _lift(found / spent, overall)]


def _expected_cost(plan: CostPlan, strata: Strata, listed: ActionList) -> tuple[Note, KeyFigure]:
    costs, classes = plan.costs, plan.analysis.rows.y.astype(np.intp)
    sizes, is_gain = listed.rows.sizes, plan.goal.basis == "action"
    sign, answers = -1 if is_gain else 1, plan.answers(listed.ranking.outputs)
    parts = (_cost_of_answer(plan, strata, k, sizes * (answers == k)) for k in np.unique(answers))
    total = sum_of(parts).times(sign).plus(0.0)
    alone = sign * min(float(sizes @ strata.expected(each[classes])) for each in costs) + 0.0
    said = notes.list_should_cost(is_gain=is_gain, alone=alone, **total._asdict())
    label = "Expected earnings" if is_gain else "Expected cost"
    return said, KeyFigure(label, number_text(total.value), _between(total.low, total.high))


def _cost_of_answer(plan: CostPlan, strata: Strata, answer: int, sizes: np.ndarray) -> Interval:
    """Return what the open rows that get one answer should cost. The others have a size of 0."""
    costs, classes = plan.costs[answer], plan.analysis.rows.y.astype(np.intp)
    if plan.has_cutoff:
        own, other, n_rows = costs[plan.positive], costs[int(plan.positive == 0)], sizes.sum()
        found = strata.total(1.0 * (classes == plan.positive), sizes, (0, 1)).of_count(n_rows)
        return found.times(own - other).plus(other * n_rows)
    # The ranking is by the class of interest, and does not tell the other answers apart.
    if answer != plan.positive and (is_alike := plan.reported_answers == answer).any():
        strata, classes = strata.among(is_alike), classes[is_alike]
    return strata.total(costs[classes], sizes, (costs.min(), costs.max()))


def _spending(listed: ActionList, share: float) -> list[Note]:
    """Return notes on what a budget counts and where it ends, or on why it buys no row."""
    rows, column = listed.rows, listed.ranking.segments.model.schema.weight
    if not share:
        return [notes.budget_is_empty()]
    if not listed.acted.any():
        budget, first = share * float(rows.sizes.sum()), float(rows.sizes[listed.order[0]])
        return [notes.budget_buys_no_row(budget=budget, first=first)]
    if rows.counts is None or column is None:
        return [_end_of_list(listed)]
    spent = float(rows.counts @ listed.acted)
    return [notes.budget_adds_up_counts(column=column, spent=spent), _end_of_list(listed)]


def _end_of_list(listed: ActionList) -> Note:
    sizes, taken = listed.counts
    last = int(np.flatnonzero(taken)[-1])
    if (taken[:last] < sizes[:last]).any():
        return notes.list_crosses_segments(n_segments=int(np.count_nonzero(taken)))
    return _ending(listed.ranking.segments, taken / np.maximum(sizes, 1))


def _ending(segments: Segments, acted: np.ndarray) -> Note:
    """Return a note on the segment where a budget ends, if it takes so much of each."""
    n_whole, last = int(np.sum(acted == 1)), int(np.flatnonzero(acted).max(initial=0))
    if acted[last] in (0, 1):
        return notes.budget_takes_whole_segments(n_whole=n_whole)
    cut = notes.budget_cuts_leaf if isinstance(segments.model, Tree) else notes.budget_cuts_band
    return cut(n_whole=n_whole, part=float(acted[last]), segment=segments.labels[last])


def _name(analysis: GainsAnalysis) -> str:
    return f"“{shortened(analysis.class_name, 18)}”"


def _between(low: float, high: float, digits: int = 3) -> str:
    return f"95% interval: {number_text(low, digits)} to {number_text(high, digits)}"


def _lift(rate: float, overall: float) -> KeyFigure:
    return KeyFigure("Lift", f"{rate / overall:.1f} ×" if overall else "–", "against random")


def _difference(mean: float, overall: float, rows: str) -> KeyFigure:
    text = "+" * (mean > overall) + number_text(mean - overall, 3)
    return KeyFigure("Difference", text, f"from all {rows}")
