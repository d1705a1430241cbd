"""Hold one table and the work on it as a value. Every action gives a new project."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import structs

from dtree_core.decisions.goal import Goal
from dtree_core.errors import DataError
from dtree_core.model_selection.experiment import Experiment, Problem
from dtree_core.model_selection.scores import (
    COST,
    DEVIANCE,
    AnswerScore,
    Score,
    scores_for,
)
from dtree_core.models.leaf_names import matched_names
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.project import notes
from dtree_core.project.added_files import ADDED, AddedFile
from dtree_core.project.cache import Cache
from dtree_core.project.history import (
    MOST_UNDOS,
    Analysis,
    Snapshot,
    pins_only_in,
    set_aside_after,
    with_changed_analysis,
    without_undone_files,
)
from dtree_core.project.pins import FrozenPin, Pin
from dtree_core.project.problems import check_problem
from dtree_core.project.reopening import checked_models, earlier_options, with_earlier_target
from dtree_core.project.stored_fit import StoredFit, experiment_digest
from dtree_core.project.tables import LoadedTable, Source, load
from dtree_core.recipes.purposes import Purpose, recipe_after, starting_recipe, usual_score
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.text.notes import Note
from dtree_core.training.fit import Fit


@dataclass(frozen=True)
class Project:
    """One table and the work on it. Each action returns a new project.

    An action that cannot be done raises `DataError`. One that changes nothing returns `self`.
    """

    source: Source
    history: tuple[Snapshot, ...]
    #: The current step. Redo leads to those after it.
    position: int = 0
    #: The latest work on each other sheet and target, which comes back with it.
    set_aside: tuple[Snapshot, ...] = ()
    #: What the action that gave this project has to say.
    notes: tuple[Note, ...] = field(default=(), compare=False)
    cache: Cache = field(default_factory=Cache, compare=False, repr=False)

    @classmethod
    def start(cls, loaded: LoadedTable, problem: Problem) -> "Project":
        check_problem(loaded, problem)
        project = cls(loaded.source, (Snapshot(Analysis(loaded.options, problem)),))
        project.cache.get("table", loaded.options, lambda: loaded)
        return project

    @property
    def snapshot(self) -> Snapshot:
        return self.history[self.position]

    @property
    def analysis(self) -> Analysis:
        return self.snapshot.analysis

    @property
    def options(self) -> Mapping[str, Any]:
        return self.analysis.options

    @property
    def problem(self) -> Problem:
        return self.analysis.problem

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self.analysis.pins

    @property
    def frozen_pins(self) -> tuple[FrozenPin, ...]:
        return self.analysis.frozen_pins

    @property
    def added(self) -> tuple[AddedFile, ...]:
        return self.options.get(ADDED, ())

    @property
    def goal(self) -> Goal:
        return self.analysis.goal

    @property
    def result(self) -> StoredFit | None:
        return self.snapshot.result

    @property
    def opened(self) -> Model | None:
        return self.snapshot.opened

    @property
    def has_work(self) -> bool:
        """Return whether the table is the user's own, or they did more than look at an example."""
        is_changed = len(self.history) > 1 or self.pins or self.analysis.score
        has_choices = self.goal != Goal() or self.analysis.leaf_names
        return bool(not self.source.example or is_changed or has_choices)

    @property
    def scores(self) -> list[Score]:
        scores = self.result.recipe.scores if self.result else scores_for(self.problem.task)
        return [DEVIANCE, *scores] if self.problem.exposure else scores

    @property
    def score(self) -> Score:
        """Return the chosen score, or the usual one if the current model cannot be judged by it."""
        chosen = (score for score in self.scores if score.key == self.analysis.score)
        recipe = self.result.recipe if self.result else None
        return next(chosen, None) or usual_score(recipe, self.experiment)

    @property
    def is_loaded(self) -> bool:
        return self.cache.has("table", self.options)

    @property
    def loaded(self) -> LoadedTable:
        def read() -> LoadedTable:
            loaded = load(self.source, self.options, like=self.cache.latest("table"))
            check_problem(loaded, self.problem)
            return loaded

        return self.cache.get("table", self.options, read)

    @property
    def experiment(self) -> Experiment:
        key = self.analysis.experiment_key
        return self.cache.get("experiment", key, lambda: self.loaded.experiment(self.problem))

    @property
    def experiment_digest(self) -> str:
        return self.cache.get(
            "digest", self.analysis.experiment_key, lambda: experiment_digest(self.experiment)
        )

    @property
    def fit(self) -> Fit | None:
        """Return the current fit. Its tree carries the names that are true of its leaves."""
        if not (result := self.result):
            return None
        fit = self.cache.get("fit", (result, self.experiment), lambda: result.on(self.experiment))
        key = fit, self.analysis.leaf_names
        return self.cache.get("named", key, lambda: fit.with_names(self.names_for(fit.model)))

    def names_for(self, model: Model) -> dict[int, str]:
        """Return the names that the leaves of a model of the project's rows have, by number."""
        if not (self.analysis.leaf_names and isinstance(model, Tree)):
            return {}
        return matched_names(self.analysis.leaf_names, model, self.experiment.train)

    def names_lost_since(self, earlier: "Project") -> list[Note]:
        """Return a note on the names that the earlier model's leaves had and this one's lack."""
        if not (self.analysis.leaf_names and self.fit and earlier.fit):
            return []
        kept = self.fit.model.leaf_names.values()
        lost = tuple(name for name in earlier.fit.model.leaf_names.values() if name not in kept)
        return [notes.leaf_names_not_kept(names=lost)] if lost else []

    def without_cache(self) -> "Project":
        """Return the same work without the memory that its table takes once it is read."""
        return replace(self, notes=(), cache=Cache())

    @property
    def can_undo(self) -> bool:
        return self.position > 0

    @property
    def can_redo(self) -> bool:
        return self.position < len(self.history) - 1

    def undo(self) -> "Project":
        """Go back one step. Like `redo`, it checks a step from a file on first reaching it."""
        return self._moved_to(self.position - 1) if self.can_undo else self

    def redo(self) -> "Project":
        return self._moved_to(self.position + 1) if self.can_redo else self

    def checked(self) -> "Project":
        """Read the table, and compare the current step's models with it.

        If the table no longer gives the rows that they were trained on, they are trained again.
        """
        project, stored = self, self.result or next((pin.result for pin in self.pins), None)
        try:
            check_problem(self.loaded, self.problem)
        except DataError:
            if options := with_earlier_target(self.source, self.options, self.problem):
                return self.with_analysis(options=options).checked()
            raise
        if stored and stored.experiment_digest != self.experiment_digest:
            with suppress(DataError):  # An earlier release may have read the table in another way.
                earlier = self.with_analysis(
                    options=earlier_options(self.loaded, stored.model.schema)
                )
                if earlier.experiment_digest == stored.experiment_digest:
                    project = earlier
        result, pins, said = checked_models(
            project.snapshot, project.experiment, project.experiment_digest, self.source.name
        )
        return (
            project.with_analysis(pins=pins)._with_result(result).with_notes([*self.notes, *said])
        )

    def with_notes(self, said: Sequence[Note]) -> "Project":
        """Return the same project with these notes."""
        return self.replaced(notes=tuple(said))

    def last_recipe(self, algorithm: str) -> Recipe:
        """Return this algorithm's latest recipe for the same target, or else its default."""
        for snapshot in reversed(self.history[: self.position + 1]):
            result = snapshot.result
            if snapshot.analysis.subject[1:] != self.analysis.subject[1:]:
                break
            if result and result.recipe.algorithm == algorithm:
                return structs.replace(result.recipe, seed=self.problem.seed)
        return default_recipe(self.experiment, algorithm)

    def with_model(self, recipe: Recipe | None = None) -> "Project":
        """Train this model or the default, if there is none yet. That is no step for Undo."""
        if self.result:
            return self
        return self._with_result(self.result_of(recipe or starting_recipe(self.experiment)))

    def with_model_of(self, other: "Project") -> "Project":
        """Take another project's model, if there is none yet and the table and problem match."""
        is_wanted = self.has_rows_of(other) and not self.result
        return self._with_result(other.result) if is_wanted else self

    def train(self, recipe: Recipe, known: Fit | None = None) -> "Project":
        """Make this recipe's model the current one. Pruning and editing are recipes too.

        `known` is its fit, for a caller that has it already.
        """
        if self.result and self.result.recipe == recipe and not self.opened:
            return self
        if known and (known.recipe, known.experiment) == (recipe, self.experiment):
            result = StoredFit.of(known, self.experiment_digest)
        else:
            result = self.result_of(recipe)
        old, said = self.result.recipe if self.result else recipe, []
        if old.decision and not recipe.decision and recipe != old.with_decision(None):
            said.append(notes.rule_left_behind(rule=old.decision.title))
        if recipe.algorithm != old.algorithm and (monotone := old.settings.get("monotonic_cst")):
            said.append(notes.constraints_left_behind(columns=tuple(monotone)))
        new = self.with_step(Snapshot(self.analysis, result), self.cache, said)
        return new.with_notes([*new.notes, *new.names_lost_since(self)])

    def train_for(self, purpose: Purpose) -> "Project":
        """Train the tree for this purpose. The score is then the model's own, and follows Undo."""
        old = self.result.recipe if self.result else None
        trained = self.train(recipe_after(old, purpose, self.experiment))
        return trained.with_analysis(score=None).with_notes(trained.notes)

    def open_model(self, model: Model | None, name: str = "") -> "Project":
        """Show a saved model in place of the current one. None closes the one that is open."""
        if model is self.opened:
            return self
        return self.with_step(replace(self.snapshot, opened=model, opened_name=name), self.cache)

    def with_score(self, key: str) -> "Project":
        if key in (score.key for score in self.scores):
            return self.with_analysis(score=key)
        if key == COST.key:
            raise DataError("Cost needs costs in use. Set them on Decide, and use their cut-off.")
        raise DataError(f"That score is not one for {self.problem.task}.")

    def use_rule(self, decided: Fit) -> "Project":
        """Make this fit the current one. If its rule has costs, pages then judge by them.

        A budget's rule does not aim at right answers, so the ranking is judged in their place.
        """
        project, rule = self.train(decided.recipe, decided), decided.recipe.decision
        if rule and rule.costs:
            return project.with_score(COST.key)
        is_misjudged = rule and isinstance(project.score, AnswerScore)
        return project.with_score("roc_auc") if is_misjudged else project

    def with_goal(self, **changes: Any) -> "Project":
        return self.with_analysis(goal=structs.replace(self.goal, **changes).checked())

    def pin_of(self, recipe: Recipe) -> Pin | None:
        return next((pin for pin in self.pins if pin.result.recipe == recipe), None)

    def has_rows_of(self, other: "Project") -> bool:
        return (other.source, other.analysis.experiment_key) == (
            self.source,
            self.analysis.experiment_key,
        )

    def _moved_to(self, position: int) -> "Project":
        set_aside = set_aside_after(self.set_aside, self.snapshot, self.history[position])
        project = self.replaced(position=position, set_aside=set_aside)
        project = project if project.snapshot.is_checked else project.checked()
        left = pins_only_in([self.snapshot], [project.snapshot, *set_aside])
        if position < self.position and left:
            return project.with_notes([*project.notes, notes.pins_left_behind(names=left)])
        return project

    def result_of(self, recipe: Recipe) -> StoredFit:
        """Return this recipe's fit on the project's rows, trained only if it has none yet."""
        from dtree_core.training.fitting import train  # Opening a project needs no engine.

        if recipe.task is not self.problem.task:
            raise DataError(f"That model is for {recipe.task}, and the problem has changed.")
        if pin := self.pin_of(recipe):
            return pin.result
        if self.result and self.result.recipe == recipe:
            return self.result
        return StoredFit.of(train(recipe, self.experiment, known=self.fit), self.experiment_digest)

    def _with_result(self, result: StoredFit | None) -> "Project":
        history = list(self.history)
        history[self.position] = replace(self.snapshot, result=result, is_checked=True)
        return self.replaced(history=tuple(history))

    def with_analysis(self, **changes: Any) -> "Project":
        """Change the current analysis in every step that has it, whatever its leaves' names."""
        old, new = self.analysis, replace(self.analysis, **changes)
        if new == old:
            return self
        return self.replaced(history=with_changed_analysis(self.history, old, changes))

    def with_step(self, snapshot: Snapshot, cache: Cache, said: Sequence[Note] = ()) -> "Project":
        """Add a step to the history, in place of those that Redo could reach."""
        history = (*self.history[: self.position + 1], snapshot)[-MOST_UNDOS - 1 :]
        aside = set_aside_after(self.set_aside, self.snapshot, snapshot)
        aside = tuple(without_undone_files(each, snapshot.analysis) for each in aside)
        lost = self.position == MOST_UNDOS and pins_only_in(self.history[:1], history + aside)
        if lost:
            said = [*said, notes.pins_out_of_reach(names=lost, most=MOST_UNDOS)]
        return Project(self.source, history, len(history) - 1, aside, tuple(said), cache.copy())

    def replaced(self, notes: Sequence[Note] = (), **changes: Any) -> "Project":
        """Return a copy with these fields, and without the notes of the last action."""
        return replace(self, notes=tuple(notes), cache=self.cache.copy(), **changes)
