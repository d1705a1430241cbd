"""Follow the columns and categories of one preparation to their names in another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from dtree_core.data.prepare.preparation import Preparation
from dtree_core.model_selection.experiment import Problem, Safeguard
from dtree_core.models.leaf_names import LeafName, NamedCondition
from dtree_core.project.tables import LoadedTable
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Decision, Edit, SplitAt, Step, Turn


@dataclass(frozen=True)
class Renaming:
    """The new names of columns and categories, by a column's earlier name. Others keep theirs."""

    columns: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @classmethod
    def between(cls, before: LoadedTable, after: LoadedTable) -> "Renaming":
        if before.steps == after.steps:
            return cls()
        return cls.of(before.preparation, after.preparation)

    @classmethod
    def of(cls, old: Preparation, new: Preparation) -> "Renaming":
        now = {first: name for name, first in new.first_names.items()}
        columns = {name: now[first] for name, first in old.first_names.items() if first in now}
        categories = {}
        for name, to in columns.items():
            # A category that was merged with others, or parted from them, is another category.
            called = {sources: level for level, sources in new.category_sources(to).items()}
            earlier = old.category_sources(name).items()
            categories[name] = {level: called[each] for level, each in earlier if each in called}
        return cls(columns, categories)

    def column(self, name: str) -> str:
        return self.columns.get(name, name)

    def category(self, column: str, level: str) -> str:
        return self.categories.get(column, {}).get(level, level)

    def problem(self, old: Problem) -> Problem:
        return replace(
            old,
            target=self.column(old.target),
            features=tuple(map(self.column, old.features)),
            positive=old.positive and self.category(old.target, old.positive),
            safeguards=tuple(map(self._safeguard, old.safeguards)),
            **{role: self.column(name) for role, name in old.roles.items()},
        )

    def _safeguard(self, old: Safeguard) -> Safeguard:
        left_out = tuple(map(self.column, old.left_out))
        return replace(old, column=old.column and self.column(old.column), left_out=left_out)

    def recipe(self, old: Recipe, target: str) -> Recipe:
        steps = tuple(self._step(step, target) for step in old.steps)
        settings = dict(old.settings)
        if monotone := settings.get("monotonic_cst"):
            settings["monotonic_cst"] = {self.column(name): way for name, way in monotone.items()}
        return replace(
            old, settings=settings, steps=steps, decision=self._decision(old.decision, target)
        )

    def leaf_name(self, old: LeafName) -> LeafName:
        return replace(old, conditions=tuple(map(self._condition, old.conditions)))

    def _condition(self, old: NamedCondition) -> NamedCondition:
        levels = old.levels and tuple(sorted(self.category(old.column, x) for x in old.levels))
        return replace(old, column=self.column(old.column), levels=levels)

    def _decision(self, old: Decision | None, target: str) -> Decision | None:
        if old is None or old.positive is None:
            return old
        return replace(old, positive=self.category(target, old.positive))

    def _step(self, old: Step, target: str) -> Step:
        if not isinstance(old, Edit):
            return replace(old, decision=self._decision(old.decision, target))
        path = tuple(
            Turn(self.column(t.column), t.branch, t.level and self.category(t.column, t.level))
            for t in old.path
        )
        if not isinstance(old, SplitAt):
            return replace(old, path=path)
        levels = tuple(self.category(old.column, level) for level in old.levels)
        levels = levels if len(set(levels)) == len(levels) else old.levels
        return replace(old, path=path, column=self.column(old.column), levels=levels)


def names_within(names: Sequence[LeafName], loaded: LoadedTable) -> tuple[LeafName, ...]:
    """Return leaves' names without the categories that this table lacks, which are another's cells.

    A name goes if that leaves one of its conditions with no row to pass.
    """
    known = {name: set(column.levels) for name, column in loaded.preparation.columns.items()}

    def narrowed(old: NamedCondition) -> NamedCondition:
        own = known.get(old.column, ())
        return replace(old, levels=old.levels and tuple(x for x in old.levels if x in own))

    every = (replace(each, conditions=tuple(map(narrowed, each.conditions))) for each in names)
    return tuple(each for each in every if all(c.levels != () or c.blanks for c in each.conditions))
