"""An algorithm, its settings, and the steps that followed."""

from itertools import groupby
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.reduced_error import divide_for_pruning
from dtree_core.model_selection.scores import Score, named_scores, scores_for, scores_on
from dtree_core.models.model import Model
from dtree_core.models.monotone import broken_constraints
from dtree_core.recipes.algorithm import Algorithm
from dtree_core.recipes.catalogue import ALGORITHMS, COMPARED_MODELS, DEFAULT_ALGORITHM
from dtree_core.recipes.pruning_methods import METHODS, Method
from dtree_core.recipes.settings import SEED
from dtree_core.recipes.steps import Decision, Edit, Prune, Step
from dtree_core.schema import Task

MOST_STEPS = 100


class Recipe(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An algorithm, its settings, and the steps that follow its growth.

    Equal recipes give equal models. Making one that could not be followed raises `DataError`.

    A pruning that is the first step takes the place of the algorithm's own: it starts from the
    unpruned tree. Every later step starts from the model that the steps before it made.
    """

    algorithm: str
    task: Task
    #: Those that differ from the estimator's defaults.
    settings: dict[str, Any] = {}
    steps: tuple[Step, ...] = ()
    #: For the folds and held-out rows that the recipe itself needs.
    seed: int = 0
    #: Always the last step: prunings and edits made after it keep it.
    decision: Decision | None = None

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise DataError(f"There is no algorithm named {self.algorithm[:40]!r}.")
        if self.task not in self.spec.estimators:
            raise DataError(self.spec.refusal)
        known = self.spec.settings(self.task)
        if unknown := self.settings.keys() - known.keys():
            raise DataError(
                f"{self.algorithm} has no setting {min(unknown)[:40]!r} for {self.task}."
            )
        values = {k: known[k].checked(self.settings[k]) for k in known if k in self.settings}
        force_setattr(self, "settings", {k: v for k, v in values.items() if v != known[k].default})
        force_setattr(self, "seed", SEED.checked(self.seed))
        self._check_steps()
        if self.decision and self.task is Task.REGRESSION:
            raise DataError("Costs and cut-offs are for classes, and this target is a number.")

    def _check_steps(self) -> None:
        if len(self.steps) > MOST_STEPS:
            raise DataError(f"A model can have {MOST_STEPS} prunings and edits, and no more.")
        offered = {method.key for method in self.methods}
        edited = False
        for position, step in enumerate(self.steps):
            edited |= isinstance(step, Edit)
            if not isinstance(step, Prune):
                if not self.makes_tree:
                    raise DataError("Only a single tree can be edited or merged.")
                continue
            scores = [None, *(score.key for score in named_scores(self.task, step.costs))]
            if step.method not in offered or step.score not in scores:
                raise DataError(f"{self.algorithm} cannot be pruned in that way here.")
            method = METHODS[step.method]
            method.control.checked(step.value)
            if reason := why_cannot_prune(method, has_steps=position > 0, is_edited=edited):
                raise DataError(reason)

    @property
    def spec(self) -> Algorithm:
        """Return the catalogue's entry."""
        return ALGORITHMS[self.algorithm]

    @property
    def scores(self) -> list[Score]:
        """Return the scores by which its model can be judged on any rows."""
        return scores_for(self.task, self.decision.costs if self.decision else None)

    def scores_on(self, data: Dataset) -> list[Score]:
        """Return the scores by which its model is judged on these rows."""
        return scores_on(data, self.decision.costs if self.decision else None)

    @property
    def all_settings(self) -> dict[str, Any]:
        """Return the settings as they were set on Train, defaults included."""
        defaults = {name: each.default for name, each in self.spec.settings(self.task).items()}
        return defaults | self.settings

    @property
    def first_pruning(self) -> Prune | None:
        return self.steps[0] if self.steps and isinstance(self.steps[0], Prune) else None

    def unpruned(self, method: str) -> "Recipe":
        """Return the recipe with no steps, and without the limits that `method` would replace."""
        own = self.spec.pruning[method]
        settings = {name: value for name, value in self.settings.items() if name != own}
        return replace(self, settings=settings | dict(self.spec.when_pruned), steps=())

    @property
    def as_settings(self) -> "Recipe":
        """Return an equivalent recipe, with a first pruning as a setting if one can express it."""
        if (first := self.first_pruning) is None:
            return self
        unpruned = self.unpruned(first.method)
        if own := self.spec.pruning[first.method]:
            return unpruned.with_settings(**{own: first.value})
        return unpruned

    @property
    def settings_in_effect(self) -> dict[str, Any]:
        """Return the settings that shape the model.

        It leaves out those that a first pruning replaces, that do nothing, or that nobody has
        touched and no form shows.
        """
        spec, values, first = self.spec, self.as_settings.all_settings, self.first_pruning
        own = spec.pruning[first.method] if first else None
        idle = {own, *(spec.when_pruned if first and not own else ())}
        if (first and not own) or not spec.prunes_itself(values):
            idle.update(spec.pruning_settings)
        return {
            name: values[name]
            for name, setting in spec.settings(self.task).items()
            if name not in idle and (setting.applies(values) or values[name] != setting.default)
        }

    def setting(self, name: str, absent: Any = None) -> Any:
        """Return the setting's value for growing the model, or `absent` if there is none."""
        return self.as_settings.all_settings.get(name, absent)

    @property
    def has_short_thresholds(self) -> bool:
        """Return whether a node's other splits are shown with short thresholds.

        They are, unless the setting is off.
        """
        return self.setting("short_thresholds", True)

    @property
    def makes_tree(self) -> bool:
        return "depth" in self.spec.pruning and not (
            self.settings.get("rules") or self.settings.get("trials")
        )

    @property
    def methods(self) -> list[Method]:
        """Return the ways to prune its model, the most natural first."""
        return [
            method
            for method in map(METHODS.__getitem__, self.spec.pruning)
            if (self.makes_tree or method.regrows)
            and (self.task is Task.CLASSIFICATION or not method.for_classes_only)
        ]

    @property
    def is_edited(self) -> bool:
        return any(isinstance(step, Edit) for step in self.steps)

    @property
    def is_pruned(self) -> bool:
        """Return whether someone chose its size, having seen the folds' scores."""
        return any(isinstance(step, Prune) for step in self.steps)

    @property
    def chooses_size(self) -> bool:
        """Return whether it cross-validates within the rows that it is given."""
        return isinstance(self.setting("ccp_alpha"), str)

    @property
    def needs_only_settings(self) -> bool:
        """Return whether a public estimator can make its model."""
        first = self.first_pruning
        return len(self.steps) == bool(first and self.spec.pruning[first.method])

    @property
    def title(self) -> str:
        return self._title(())

    def title_of(self, model: Model) -> str:
        """Return the title to show beside the size of the model that it made.

        It omits the limit on that size, and any monotone column that an edit has broken.
        """
        broken, recipe = broken_constraints(model) if self.is_edited else {}, self
        if broken:
            held = {n: way for n, way in self.settings["monotonic_cst"].items() if n not in broken}
            recipe = replace(self, settings=self.settings | {"monotonic_cst": held or None})
        return recipe._title(("max_leaf_nodes", "n_terms"))

    def _title(self, unsaid: tuple[str, ...]) -> str:
        first = self.first_pruning
        grown = self.unpruned(first.method) if first else self
        known = self.spec.settings(self.task)
        said = grown.all_settings | {name: known[name].default for name in unsaid if name in known}
        words = [self.algorithm, *self.spec.describe(said)]
        for title, run in groupby(step.title for step in self.steps):
            times = len(list(run))
            words.append(title if times == 1 else f"{title} (×{times})")
        return ", ".join([*words, self.decision.title] if self.decision else words)

    def rows_grown_on(self, rows: Dataset) -> Dataset:
        """Return the rows that its tree's nodes count: all, less any that a pruning held out."""
        for step in self.steps:
            if isinstance(step, Prune) and METHODS[step.method].holds_out:
                rows = divide_for_pruning(rows, self.seed)[0]
        return rows

    def with_settings(self, **changes: Any) -> "Recipe":
        """Return the recipe with these settings changed, and with no steps or decision rule."""
        return replace(self, settings=self.settings | changes, steps=(), decision=None)

    def with_steps(self, steps: tuple[Step, ...]) -> "Recipe":
        return replace(self, steps=steps)

    def with_decision(self, decision: Decision | None) -> "Recipe":
        return replace(self, decision=decision)

    def then(self, step: Step) -> "Recipe":
        """Return the recipe with one more step. The same step twice in a row changes nothing."""
        return self if self.steps[-1:] == (step,) else self.with_steps((*self.steps, step))

    def before(self, method: str) -> "Recipe":
        """Return the recipe from which a pruning starts.

        If the last step pruned by the same method, that step is being revised.
        """
        last = self.steps[-1] if self.steps else None
        revised = isinstance(last, Prune) and last.method == method
        return self.with_steps(self.steps[:-1]) if revised else self


def why_cannot_prune(method: Method, *, has_steps: bool, is_edited: bool) -> str | None:
    """Return why a method cannot prune a tree that has already been changed, or None."""
    if method.regrows and has_steps:
        return (
            f"{method.name} grows a new tree, so it cannot keep what was done to the current one."
        )
    if method.holds_out and is_edited:
        return (
            f"{method.name} needs rows that the tree has never seen, and a tree that was edited by "
            "hand has seen all the training rows."
        )
    return None


def default_recipe(experiment: Experiment, algorithm: str = DEFAULT_ALGORITHM) -> Recipe:
    spec = ALGORITHMS[algorithm]
    settings = dict(spec.default(experiment))
    if "short_thresholds" in spec.settings(experiment.task):
        settings["short_thresholds"] = True
    return Recipe(algorithm, experiment.task, settings, seed=experiment.problem.seed)


def cart_recipe(recipe: Recipe, experiment: Experiment) -> Recipe:
    """Return a CART recipe with this recipe's settings if it is CART's, or else the defaults."""
    return (
        recipe.with_settings() if recipe.algorithm == "CART" else default_recipe(experiment, "CART")
    )


def recipes_to_compare(experiment: Experiment) -> list[Recipe]:
    """Return a recipe for each compared model that can do the task, the quickest first."""
    return [
        default_recipe(experiment, algorithm.name).with_settings(**changes)
        for algorithm, changes in COMPARED_MODELS
        if experiment.task in algorithm.estimators
    ]
