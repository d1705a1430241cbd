"""Cross-validate every algorithm on the same folds in the background, and rank them."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from dtree_core.checks.weaknesses import rare_class
from dtree_core.errors import Cancelled
from dtree_core.io.read.limits import COMPARE
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import Cost, Score
from dtree_core.models.wording import size_text
from dtree_core.project.pins import Pin
from dtree_core.project.project import Project
from dtree_core.recipes.recipe import Recipe, recipes_to_compare
from dtree_core.recipes.steps import common_rule
from dtree_core.training.comparison_memory import (
    fits_in_memory,
    megabytes_allowed,
    megabytes_for_classes,
    without_large_outputs,
)
from dtree_core.training.fit import Fit, baseline_fold_scores
from dtree_core.training.fitting import train, with_rule_for_score
from dtree_core.training.leaderboard import leaderboard
from dtree_core.trust.best_model import best_model_of
from dtree_ui.compare.chart import score_against_size
from dtree_ui.compare.pins import show_pins
from dtree_ui.runtime import jobs, memory
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.discarding import unless_edited
from dtree_ui.widgets.models import UNLIKE_FOLDS, imbalance_text
from dtree_ui.widgets.single_class_folds import warn_of_single_class_folds
from dtree_ui.widgets.table_warnings import show_table_warnings
from dtree_ui.widgets.tables import score_column, show_table
from dtree_ui.widgets.verdict import current_verdict, show_verdict
from dtree_ui.widgets.yardstick import yardstick_score

#: Up to this many training cells, the comparison takes seconds, and so starts by itself.
MOST_CELLS_UNASKED = 50_000


@dataclass
class _Comparison:
    """The recipes that wait and the fits so far. A worker fills it while the page reads it."""

    waiting: list[Recipe]
    fits: list[Fit] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    has_begun: bool = False

    def run(self, experiment: Experiment) -> None:
        while self.waiting:
            title = self.waiting[0].title
            try:
                self.fits.append(without_large_outputs(train(self.waiting[0], experiment)))
            except Cancelled:
                return
            except Exception as error:  # Whatever it is, the other algorithms can still run.
                self.failures.append(f"{title} failed: {str(error) or type(error).__name__}")
            self.waiting.pop(0)
            memory.release_memory()


def show_comparison(experiment: Experiment, score: Score) -> None:
    recipes = recipes_to_compare(experiment)
    within = [recipe for recipe in recipes if fits_in_memory(recipe, experiment)]
    comparison = jobs.remember("comparison", experiment, lambda: _Comparison(within))
    pinned = _pinned(experiment, score)
    if not comparison.has_begun and experiment.train.columns.size <= MOST_CELLS_UNASKED:
        _begin(comparison, experiment)
    is_running = jobs.running("compare") is not None
    with st.container():
        if current := state.project().fit:
            show_verdict(current, score, "compare")
        else:
            show_table_warnings()
    with st.container():  # Always there, so that what follows keeps its place.
        if is_running:
            _show_progress(comparison, len(comparison.waiting))
        elif comparison.waiting:
            with st.container(horizontal=True, vertical_alignment="center"):
                _offer_start(comparison, experiment)
        if skipped := [recipe for recipe in recipes if recipe not in within]:
            _show_skipped(skipped, experiment)
    _show_board(comparison, pinned, experiment, score, busy=is_running)
    show_pins()


@st.fragment(run_every=0.7)
def _show_progress(comparison: _Comparison, n_waiting: int) -> None:
    """Show the progress. The board is slow to draw, so it is drawn again only once it changes."""
    job, waiting = jobs.running("compare"), comparison.waiting[:]
    if not job or len(waiting) != n_waiting:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        if waiting:
            done = len(comparison.fits) + len(comparison.failures)
            text = md(f"{waiting[0].title}: {jobs.progress_text(job, 'Starting')}")
            st.progress((done + job.monitor.fraction) / (done + len(waiting)), text)
            st.button("Cancel", on_click=job.monitor.cancel)


def _begin(comparison: _Comparison, experiment: Experiment) -> None:
    comparison.has_begun = True
    jobs.start("compare", object(), partial(comparison.run, experiment))


def _offer_start(comparison: _Comparison, experiment: Experiment) -> None:
    if st.button("Run the rest" if comparison.fits else "Run every algorithm", type="primary"):
        _begin(comparison, experiment)
        st.rerun()
    names = ", ".join(dict.fromkeys(recipe.spec.name for recipe in comparison.waiting))
    st.caption(f"{names}, with their default settings, on the same {len(experiment.folds)} folds.")


def _show_skipped(recipes: list[Recipe], experiment: Experiment) -> None:
    needs = "; ".join(
        f"{recipe.title} (about {round(megabytes_for_classes(recipe, experiment), -1):,.0f} MB)"
        for recipe in recipes
    )
    data = experiment.train
    st.info(
        md(
            f"Skipped, because {data.n_classes} classes on {data.n_rows:,} training rows would "
            f"take over {megabytes_allowed(experiment):,.0f} MB of memory: {needs}. "
            f"{COMPARE.remedy} Whoever runs this app can also raise {COMPARE.variable}."
        )
    )


def _pinned(experiment: Experiment, score: Score) -> list[tuple[Pin, Fit]]:
    """Return each pin, and its fit under this score. Other costs need its folds' models again."""
    pins = state.project().pins
    results = [pin.result for pin in pins]
    fits = jobs.remember("pinned", results, lambda: [result.on(experiment) for result in results])
    if fits and isinstance(score, Cost):
        work = partial(_judged, fits, score)
        fits = jobs.compute("pinned_by_cost", (fits, score), work, "Costing the pinned models")
    return list(zip(pins, fits, strict=True))


def _judged(fits: list[Fit], score: Score) -> list[Fit]:
    return [without_large_outputs(with_rule_for_score(fit, score)) for fit in fits]


def _judged_contestants(done: list[Fit], score: Score) -> list[Fit]:
    """Return each fit as this score judges it. A lightened one needs its folds' models again."""
    rule = common_rule(score)
    if rule is None or all(fit.held_outputs is not None for fit in done):
        return jobs.remember("judged", (done, rule), partial(_judged, done, score))[:]
    return [
        jobs.compute(f"judged_{i}", (fit, rule), partial(_judged, [fit], score), "Costing")[0]
        for i, fit in enumerate(done)
    ]


def _show_board(
    comparison: _Comparison,
    pinned: list[tuple[Pin, Fit]],
    experiment: Experiment,
    score: Score,
    *,
    busy: bool,
) -> None:
    fits = _judged_contestants(comparison.fits[:], score)
    for fit in filter(None, (*(fit for _, fit in pinned), state.project().fit)):
        if all(fit.recipe != other.recipe for other in fits):
            fits.append(fit.unnamed)
    for failure in comparison.failures:
        st.warning(md(failure))
    if not fits:
        return
    board = leaderboard(fits, score)

    pins = [next((pin for pin, own in pinned if own.recipe == fit.recipe), None) for fit in fits]
    names = [_name(fit, pin, score) for fit, pin in zip(fits, pins, strict=True)]
    board["model"] = [_marked(names[i], fits[i], pins[i]) for i in board.index]
    by_fold = jobs.remember(
        "baseline", (experiment, score), partial(baseline_fold_scores, experiment, score)
    )
    baseline = float(by_fold.mean())
    if board["cv_score"].count() > 1:
        _show_ranking(board, fits, names, score, busy=busy)
    warn_of_single_class_folds(experiment, score)
    if board["cv_score"].count() > 1:
        yardstick, has_errors = yardstick_score(experiment, score), len(experiment.folds) > 1
        show_chart(score_against_size(board, score, baseline, yardstick, has_errors=has_errors))
    _show_table(board, [fits[i] for i in board.index], score, baseline)
    if isinstance(score, Cost):
        st.caption(
            f"{score.meaning} Each model answers by least expected cost, and keeps that decision "
            "if you make it current. Only one that has its own cut-off for these costs uses that."
        )
    elif any(isinstance(each, Cost) for each in state.project().scores):
        st.caption(
            "Each model answers in its own way here. Choose Cost to give all the same costs."
        )
    if any(fit.cv is None for fit in fits):
        st.caption("A tree that was edited by hand cannot be cross-validated, so it has no rank.")
    if board["cv_score"].count() < sum(fit.cv is not None for fit in fits):
        st.caption(UNLIKE_FOLDS)
    if not busy:
        st.caption(
            "Cross-validation ranks the models; test rows only report. Pin more from "
            "Train or Pruning."
        )


def _name(fit: Fit, pin: Pin | None, score: Score) -> str:
    """Return a model's name, without the decision rule that all the models share."""
    if pin and (pin.is_renamed or pin.result.recipe == fit.recipe):
        return pin.name
    is_common = fit.recipe.decision == common_rule(score)
    return fit.recipe.with_decision(None).title if is_common else fit.title


def _marked(name: str, fit: Fit, pin: Pin | None) -> str:
    project = state.project()
    marks = {
        "current": project.result and project.result.recipe == fit.recipe,
        "pinned": pin,
        "optimistic": fit.cv and fit.cv.optimistic,
    }
    shown = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{name} ({shown})" if shown else name


def _show_ranking(
    board: pd.DataFrame, fits: list[Fit], names: list[str], score: Score, *, busy: bool
) -> None:
    """Show one sentence on the ranking, with the best model's caveat, and offer its choice."""
    work = partial(best_model_of, board.copy(), fits, names, score)
    ranking = jobs.compute("ranking", (fits, names, score), work, "Checking the best")
    current, said = state.project().fit, str(ranking.sentence)
    if ranking.sentence.code == "no_model_beats_baseline":
        said += _hint(fits[0].experiment, score)
    shown = current_verdict(current, score).caveats[:1] if current else []
    if ranking.caveat and ranking.caveat not in shown:
        said += f" The leader has a caveat. {ranking.caveat}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="warn_ranking"):
        st.text(said, width="stretch")
        chosen = None if busy or ranking.choice is None else fits[ranking.choice]
        if chosen and not (current and current.recipe == chosen.recipe):
            rank = board.index.get_loc(ranking.choice) + 1
            if st.button(f"Use model #{rank}", type="primary", key="use_ranked", width=170):
                _use(chosen)


def _use(fit: Fit) -> None:
    use = partial(Project.train, recipe=fit.recipe, known=fit)
    unless_edited(partial(state.request_model, use))


def _hint(experiment: Experiment, score: Score) -> str:
    if not (score.is_share and (rare := rare_class(experiment.train))):
        return ""
    remedy = (
        "Balance the classes on Train."
        if score.key == "balanced_accuracy"
        else "Choose balanced accuracy above, and balance the classes on Train."
    )
    return f" {imbalance_text(*rare)} {remedy}"


def _show_table(board: pd.DataFrame, ranked: list[Fit], score: Score, baseline: float) -> None:
    table = board[["model", "cv_score", "cv_se", "test_score", "seconds"]].reset_index(drop=True)
    table.insert(
        0,
        "rank",
        [str(rank) if scored else "" for rank, scored in enumerate(table["cv_score"].notna(), 1)],
    )
    table.insert(5, "size", [size_text(fit.model) for fit in ranked])
    if len(ranked[0].experiment.folds) < 2:
        table = table.drop(columns="cv_se")
    table["use"] = "Use"
    table.loc[len(table), ["rank", "model", "cv_score", "size"]] = "", "Baseline", baseline, ""

    def note_click() -> None:
        st.session_state["compare_choice"] = ranked[st.session_state["compare_use"]["row"]]

    # Left to itself, the column keeps the width of the names that came first.
    width = min(20 + 6 * max(map(len, table["model"])), 420)
    columns = {
        "rank": st.column_config.TextColumn("#", width=36, pinned=True),  # Or it would stretch.
        "model": st.column_config.TextColumn("Model", width=width),
        "cv_score": score_column("Cross-validation", score),
        "cv_se": score_column("Standard error", score),
        "test_score": score_column("Test", score),
        "size": "Size",
        "seconds": st.column_config.NumberColumn(
            "Fit time", help="Blank for a tree that was edited by hand.", format="%.3f s"
        ),
        "use": st.column_config.ButtonColumn(
            "Make current", on_click=note_click, key="compare_use"
        ),
    }
    show_table(table, columns, placeholder="", row_height=28, height="content")
    if chosen := st.session_state.pop("compare_choice", None):
        _use(chosen)
