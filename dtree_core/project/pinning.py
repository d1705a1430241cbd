"""Pin, rename and unpin a project's models."""

from dataclasses import replace

from dtree_core.errors import DataError
from dtree_core.project.pins import LONGEST_NAME, MOST_PINS, FrozenPin, Pin, free_name
from dtree_core.project.project import Project
from dtree_core.recipes.recipe import Recipe


def pin_model(project: Project, recipe: Recipe) -> Project:
    pins = project.pins
    if project.pin_of(recipe):
        return project
    if len(pins) == MOST_PINS:
        raise DataError(f"{MOST_PINS} models are pinned already. Unpin one on Compare first.")
    pin = Pin(free_name(recipe.title, project.analysis.pin_names), project.result_of(recipe))
    return project.with_analysis(pins=(*pins, pin))


def with_frozen_pin(project: Project, pin: FrozenPin) -> Project:
    if len(project.frozen_pins) == MOST_PINS:
        raise DataError(f"{MOST_PINS} old models are pinned. Unpin one on Compare first.")
    return project.with_analysis(frozen_pins=(*project.frozen_pins, pin))


def unpin(project: Project, name: str) -> Project:
    return project.with_analysis(
        pins=tuple(pin for pin in project.pins if pin.name != name),
        frozen_pins=tuple(pin for pin in project.frozen_pins if pin.name != name),
    )


def rename_pin(project: Project, name: str, to: str) -> Project:
    to = " ".join(to.split())
    if not 0 < len(to) <= LONGEST_NAME:
        raise DataError(f"A pinned model needs a name of 1 to {LONGEST_NAME} characters.")
    if to != name and to in project.analysis.pin_names:
        raise DataError(f"Another pinned model is named “{to}”. Choose another name.")
    renamed = (Pin(to, pin.result, True) if pin.name == name else pin for pin in project.pins)
    frozen = (replace(pin, name=to) if pin.name == name else pin for pin in project.frozen_pins)
    return project.with_analysis(pins=tuple(renamed), frozen_pins=tuple(frozen))
