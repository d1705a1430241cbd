"""Train a recipe again on other rows or columns, keeping all of it that still applies."""

from dataclasses import replace

from dtree_core.errors import DataError
from dtree_core.model_selection.experiment import Experiment
from dtree_core.models.monotone import monotone_columns
from dtree_core.project import notes
from dtree_core.project.pins import Pin, free_name
from dtree_core.project.renaming import Renaming
from dtree_core.project.stored_fit import StoredFit, experiment_digest
from dtree_core.recipes.building import build
from dtree_core.recipes.purposes import starting_recipe
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.recipes.steps import Merge, Prune, SplitAt
from dtree_core.text.notes import Note
from dtree_core.training.fit import Fit
from dtree_core.training.fitting import train

#: These were chosen for one target and its classes.
_OF_THE_TARGET = ("costs", "monotonic_cst")


def retrain_all(
    current: StoredFit | None,
    pins: tuple[Pin, ...],
    before: Experiment,
    experiment: Experiment,
    renaming: Renaming,
) -> tuple[StoredFit | None, tuple[Pin, ...], list[Note]]:
    """Return the current model and the pins retrained on another experiment, and the notes."""
    result, said, digest = None, [], experiment_digest(experiment)
    kept: list[Pin] = []
    for pin in pins:
        new, lost = _retrain(pin.name, pin.result, before, experiment, digest, renaming)
        said += lost
        if current and current.recipe == pin.result.recipe:
            result, current = new, None
        if new and any(other.result.recipe == new.recipe for other in kept):
            said.append(notes.pin_now_repeated(name=pin.name))
        elif new:
            is_outdated = not pin.is_renamed and new.title != pin.result.title
            taken = [each.name for each in (*kept, *pins)]
            name = free_name(new.title, taken) if is_outdated else pin.name
            kept.append(Pin(name, new, pin.is_renamed))
    if current:
        is_new_target = renaming.column(before.problem.target) != experiment.problem.target
        if is_new_target and current.recipe == starting_recipe(before):
            # Nobody chose it, so the new target gets its own first model.
            before = experiment
            current = replace(current, recipe=starting_recipe(experiment))
        result, lost = _retrain(current.title, current, before, experiment, digest, renaming)
        said += lost
    if result:
        said.append(notes.retrained(title=result.title, n_pins=len(kept)))
    return result, tuple(kept), said


def _retrain(
    name: str,
    old: StoredFit,
    before: Experiment,
    experiment: Experiment,
    digest: str,
    renaming: Renaming,
) -> tuple[StoredFit | None, list[Note]]:
    """Return the new fit, if there can be one, and notes on what the model of this name lost."""
    try:
        same_classes = _has_same_classes(old, experiment, renaming)
        model, renamed = None, renaming.recipe(old.recipe, old.model.schema.target)
        recipe, lost = _settings_for(name, renamed, before, experiment, same_classes=same_classes)
        for step in renamed.steps:
            try:
                if isinstance(step, Prune) and recipe.task is not old.recipe.task:
                    raise DataError("It was chosen for another kind of target.")
                if isinstance(step, Prune | Merge) and step.decision and not same_classes:
                    raise DataError("The target or its classes have changed.")
                if isinstance(step, SplitAt) and before is not experiment:
                    step = step.within(experiment.train.schema)
                longer = recipe.then(step)
                if longer.is_edited:  # Only an edit can fail to find its place.
                    model = build(longer, experiment.train, before=model)
                recipe = longer
            except DataError as error:
                lost.append(notes.step_not_kept(name=name, step=step.title, reason=str(error)))
        if decision := renamed.decision:
            if same_classes:
                recipe, model = recipe.with_decision(decision), model and decision.applied_to(model)
            else:
                reason = "The target or its classes have changed."
                lost.append(notes.step_not_kept(name=name, step=decision.title, reason=reason))
        result = Fit(recipe, model, None, None, experiment) if model else train(recipe, experiment)
        return StoredFit.of(result, digest), lost
    except DataError as error:
        return None, [notes.model_not_kept(name=name, reason=str(error))]


def _has_same_classes(old: StoredFit, experiment: Experiment, renaming: Renaming) -> bool:
    """Return whether the target and its classes are the same. Another column's yes is not."""
    before, now = old.model.schema, experiment.train.schema
    names = [renaming.category(before.target, name) for name in before.class_names]
    return (renaming.column(before.target), names) == (now.target, now.class_names)


def _settings_for(
    name: str, old: Recipe, before: Experiment, experiment: Experiment, *, same_classes: bool
) -> tuple[Recipe, list[Note]]:
    """Return the recipe's settings for the new experiment, and notes on those that do not fit.

    What was left at its default follows the new default.
    """
    recipe, lost = default_recipe(experiment, old.algorithm), []
    usual = default_recipe(before, old.algorithm).all_settings
    for key, value in old.all_settings.items():
        if value == usual[key]:
            continue
        try:
            if key in _OF_THE_TARGET and not same_classes:
                raise DataError("The target or its classes have changed.")
            if key == "monotonic_cst":
                usable = {column.name for column in monotone_columns(experiment.train.schema)}
                gone = (column for column in value if column not in usable)
                lost += [notes.constraint_not_kept(name=name, column=c) for c in gone]
                value = {column: way for column, way in value.items() if column in usable}
            recipe = recipe.with_settings(**{key: value})
        except DataError:
            label = old.spec.settings(old.task)[key].label
            lost.append(notes.setting_not_kept(name=name, setting=label))
    return recipe, lost
