"""Describe the method: in labelled lines for one page, and in a paragraph for a paper.

Settings that have no effect are left out, such as those of a pruning that another replaced.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

import dtree_core
from dtree_core.checks.table_warnings import table_warnings
from dtree_core.decisions.budget import Budget
from dtree_core.decisions.rate_plan import RatePlan
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import score_for
from dtree_core.model_selection.wording import in_sentence
from dtree_core.models.decision import decision_text
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.monotone import constraint_notes
from dtree_core.models.search_notes import search_note
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.references import Reference
from dtree_core.recipes.settings import Costs, Number, Setting
from dtree_core.recipes.steps import GrowAt, Merge, Prune, PruneAt, SplitAt, Step
from dtree_core.reports.account import Account
from dtree_core.reports.validation import validation_sentences
from dtree_core.text.phrases import counted, joined, share_text
from dtree_core.training.fit import Fit

_MOST_COSTS, _MOST_COLUMNS, _MOST_STEPS = 12, 20, 6
_ROLES = {
    "group": "Rows kept together by",
    "time": "Rows ordered by",
    "weight": "Weighted by",
    "exposure": "Exposure",
}


def method_lines(account: Account, source_name: str) -> dict[str, str]:
    analysis = account.analysis
    fit, problem = analysis.fit, analysis.fit.experiment.problem
    target = f"{problem.target}, from {counted(len(fit.model.schema.features), 'column')}"
    lines = {"Table": f"{source_name}, {counted(len(analysis.frame), 'row')}", "Target": target}
    if steps := fit.experiment.steps:
        lines["Prepared"] = "; ".join(step.title for step in steps[:_MOST_STEPS])
        if len(steps) > _MOST_STEPS:
            lines["Prepared"] += f"; and {len(steps) - _MOST_STEPS} more"
    if analysis.positive is not None:
        lines["Class of interest"] = analysis.class_name
    lines |= {_ROLES[role]: column for role, column in problem.roles.items()}
    lines["Rows"] = _division(fit.experiment)
    lines["Model"] = f"{fit.recipe.title_of(fit.model)} ({size_text(fit.model)})"
    return lines | _goal(account)


def methods_paragraph(fit: Fit, source_name: str) -> str:
    sentences = (*_data(fit.experiment, source_name), *_model(fit), *validation_sentences(fit))
    return " ".join([*filter(None, sentences), *map(str, table_warnings(fit.experiment).notes)])


def reference_list(recipe: Recipe) -> list[str]:
    """Return the works that the methods paragraph cites, in alphabetical order."""
    cited = {*recipe.spec.references, *(each for step in recipe.steps for each in _sources(step))}
    return sorted(map(str, cited))


def _data(experiment: Experiment, source_name: str) -> Iterator[str]:
    problem, schema = experiment.problem, experiment.train.schema
    n_rows = sum(_n_rows(experiment)) + experiment.n_dropped + experiment.n_weightless
    table = f"The table “{source_name}”"
    if experiment.steps:
        titles = (step.title[0].lower() + step.title[1:] for step in experiment.steps)
        listed = "; ".join(f"({number}) {title}" for number, title in enumerate(titles, 1))
        yield f"{table} was prepared as follows: {listed}."
        table = "It then"
    verb = "stood for" if problem.divides_counts else "had"
    yield f"{table} {verb} {counted(n_rows, 'row')}: {_division(experiment)}."
    if problem.time:
        start = ", each group taking the time of its first row" if problem.group else ""
        yield f"Rows were ordered by “{problem.time}”{start}."
    if problem.group:
        yield f"Rows with the same “{problem.group}” stayed together in every division."
    if problem.weight:
        weights = np.concatenate(
            [part.weights for part in (experiment.train, experiment.test) if part]
        )
        kind = "numbers of identical rows" if problem.has_counts(weights) else "sampling weights"
        yield f"Fitting and scoring were weighted by “{problem.weight}”, taken as {kind}."
    if problem.exposure:
        yield (
            f"The exposure was “{problem.exposure}”: the target was divided by it, and fitting and "
            "scoring were weighted by it."
        )
    kind = counted(len(schema.classes), "class", "classes") if schema.classes else "a number"
    names = joined([f"“{name}”" for name in schema.names], "and", most=_MOST_COLUMNS)
    predictors = counted(len(schema.names), "candidate predictor")
    yield f"The target was “{problem.target}” ({kind}), with {predictors}: {names}."


def _model(fit: Fit) -> Iterator[str]:
    recipe, model, spec = fit.recipe, fit.model, fit.recipe.spec
    names, settings = model.schema.class_names, spec.settings(recipe.task)
    yield (
        f"The model was fitted in Decision Tree Lab {dtree_core.__version__}, by its "
        f"implementation of {spec.full_name}, "
        f"after {joined([each.citation for each in spec.references], 'and')}."
    )
    said = (
        _setting(settings[key], v, names)
        for key, v in recipe.settings_in_effect.items()
        if key != "monotonic_cst"
    )
    yield f"The settings were: {'; '.join(said)}."
    if isinstance(model, Tree) and model.monotone:
        yield "The tree was grown under monotonic constraints, each with all else the same."
    if recipe.chooses_size:
        yield "Cross-validation within the training rows chose the cost-complexity pruning."
    yield from _steps(recipe)
    if isinstance(model, Tree):
        yield from map(str, constraint_notes(model))
    if (n_rows := fit.grown_on.n_rows) < fit.experiment.train.n_rows:
        yield f"The tree was thus grown on {n_rows:,} of the training rows."
    if (asked := recipe.setting("trials", 1)) > 1:
        yield (
            f"Boosting kept {len(model.members)} of the {asked} trials."
            if isinstance(model, Ensemble)
            else "Too few trials were of use for a vote, so the model is the first, unboosted."
        )
    yield f"The final model had {size_text(model)}{' in all' * isinstance(model, Ensemble)}."
    yield str(search_note(model) or "")
    yield decision_text(model)
    if recipe.decision and recipe.decision.costs:
        costs = _costs_text(np.array(recipe.decision.costs), names)
        yield f"For this {recipe.decision.kind}, {costs}."


def _setting(setting: Setting, value: Any, names: list[str]) -> str:
    if isinstance(setting, Costs):
        return _costs_text(1 - np.eye(len(names)) if value is None else np.array(value), names)
    if isinstance(setting, Number) and setting.words and isinstance(value, str):
        setting = setting.words
    return f"{_lowered(setting.label)} = {_lowered(setting.text(value))}"


def _lowered(words: str) -> str:
    first, space, rest = words.partition(" ")
    return in_sentence(first) + space + rest


def _steps(recipe: Recipe) -> Iterator[str]:
    said = [_step(step, recipe) for step in recipe.steps]
    start = "Starting from the unpruned model" if recipe.first_pruning else "After fitting"
    if len(said) == 1:
        yield f"{start}, one step was taken: {said[0]}."
    elif said:
        listed = "; ".join(f"({number}) {each}" for number, each in enumerate(said, 1))
        yield f"{start}, these steps were taken in order: {listed}."


def _step(step: Step, recipe: Recipe) -> str:
    if isinstance(step, Prune):
        method, words = METHODS[step.method], METHODS[step.method].in_full(step.value)
        if method.holds_out and step.value:
            words += f", by {in_sentence(score_for(recipe.task, step.score, step.costs).label)}"
        return words + "".join(f", after {each.citation}" for each in _sources(step))
    if isinstance(step, Merge):
        return "merging sibling leaves that gave the same answer"
    node = f"a node at depth {len(step.path)}" if step.path else "the root"
    match step:
        case PruneAt():
            return f"making a leaf of {node} by hand"
        case GrowAt():
            return f"choosing {node} by hand and regrowing its branch"
        case SplitAt():
            return f"splitting {node} on “{step.column}” by hand"


def _sources(step: Step) -> tuple[Reference, ...]:
    if not isinstance(step, Prune):
        return ()
    method = METHODS[step.method]
    return () if method.holds_out and not step.value else method.references


def _n_rows(experiment: Experiment) -> list[int]:
    """Return the number of training rows and, if there are any, of test rows."""
    parts = filter(None, (experiment.train, experiment.test))
    return [part.n_cases if experiment.problem.divides_counts else part.n_rows for part in parts]


def _division(experiment: Experiment) -> str:
    n_train, *n_test = _n_rows(experiment)
    problem, said = experiment.problem, [f"{n_train:,} for training"]
    if experiment.test:
        by_class = experiment.train.n_classes and experiment.train.groups is None
        drawn = f"drawn at random{' within each class' if by_class else ''}, seed {problem.seed}"
        latest = "the groups that began latest" if problem.group else "the latest"
        said.append(f"{n_test[0]:,} for testing ({latest if problem.time else drawn})")
    if experiment.n_dropped:
        said.append(f"{experiment.n_dropped:,} left out for having no target")
    if experiment.n_weightless:
        amount = "an exposure" if problem.exposure else "a weight"
        said.append(f"{experiment.n_weightless:,} left out for {amount} of 0")
    together = problem.keeps_copies_together
    return joined(said, "and") + ", with duplicate rows kept together" * together


def _goal(account: Account) -> dict[str, str]:
    plan = account.plan
    if isinstance(plan, Budget):
        whole = "total weight" if account.is_by_weight else "rows"
        return {"Budget": f"{share_text(plan.share, 1)} of the {whole}"}
    if isinstance(plan, RatePlan):
        return {"Wanted": f"A {plan.measure} of at least {100 * plan.wanted:.12g}%"}
    goal, names = plan.goal, plan.analysis.rows.schema.class_names
    if goal.basis == "action":
        cost, gain = goal.action_cost, goal.success_gain
        return {"Costs": f"An action costs {cost:,.12g}, and a success earns {gain:,.12g}"}
    text = _costs_text(plan.costs, names)
    return {"Costs": text[0].upper() + text[1:]}


def _costs_text(costs: np.ndarray, names: list[str]) -> str:
    is_usual = costs == 1 - np.eye(len(names))
    said = [
        f"treating “{names[actual]}” as “{names[answer]}” "
        f"{'earns' if costs[answer, actual] < 0 else 'costs'} {abs(costs[answer, actual]):,.12g}"
        for answer, actual in np.argwhere(~is_usual)
    ]
    if is_usual[~np.eye(len(names), dtype=bool)].any() or not said:
        said.append(f"{'any other' if said else 'each'} mistake costs 1")
    return joined(said, "and", most=_MOST_COSTS)
