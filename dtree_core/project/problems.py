"""Set up, change and check what is predicted from a loaded table, and from which columns."""

from msgspec.structs import replace

from dtree_core.data.counts import can_be_counts, counts_rows, is_named_as_count
from dtree_core.data.profile import guess_task
from dtree_core.errors import DataError
from dtree_core.io.read import limits
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.model_selection.experiment import (
    Problem,
    Safeguard,
    counted_rows,
    role_values,
)
from dtree_core.model_selection.safeguards import (
    active_safeguards,
    remove_safeguard,
    safeguarded,
    with_undone_declined,
)
from dtree_core.project.tables import LoadedTable
from dtree_core.recipes.settings import SEED, TEST_PERCENT
from dtree_core.schema import Kind, Task, level_text
from dtree_core.text.lists import listed

#: An exposure weights the rows, so each of these roles takes the other's place.
_RIVAL_ROLES = {"weight": "exposure", "exposure": "weight"}


def first_problem(loaded: LoadedTable, target: str | None = None) -> Problem:
    """Return the problem to start with, which has the safeguards that the table needs."""
    return with_safeguards(loaded, plain_problem(loaded, target))


def plain_problem(loaded: LoadedTable, target: str | None = None) -> Problem:
    """Return the problem with this target or a guess, every usable column, and no role."""
    frame = loaded.table.frame
    target = target or loaded.target_guess.name
    usable = (name for name, column in loaded.columns.items() if not column.left_out)
    return with_features(loaded, Problem(target, guess_task(frame[target]), ()), set(usable))


def with_safeguards(loaded: LoadedTable, problem: Problem) -> Problem:
    """Return the problem with the safeguards that it lacks. An example needs none."""
    if loaded.source.example:
        return problem
    safe = safeguarded(loaded.table.frame, problem, loaded.preparation if loaded.steps else None)
    return with_features(loaded, safe, set(safe.features))


def decline_safeguard(loaded: LoadedTable, problem: Problem, safeguard: Safeguard) -> Problem:
    """Return the problem without this safeguard, now and later."""
    if safeguard not in active_safeguards(problem):
        return problem
    changed = replace(
        remove_safeguard(problem, safeguard), declined=(*problem.declined, safeguard.kind)
    )
    return with_safeguards(loaded, changed)


def with_features(loaded: LoadedTable, problem: Problem, names: set[str]) -> Problem:
    """Return the problem with these columns to learn from, in the table's order."""
    free = names - {problem.target, *problem.roles.values(), *loaded.related_to(problem.target)}
    return replace(problem, features=tuple(name for name in loaded.columns if name in free))


def with_target(loaded: LoadedTable, problem: Problem, target: str) -> Problem:
    """Return the problem with this target. The earlier one is learnt from, if it is usable."""
    problem = with_undone_declined(problem)
    for safeguard in problem.safeguards:  # Another target may need others.
        problem = remove_safeguard(problem, safeguard)
    earlier = set() if loaded.columns[problem.target].left_out else {problem.target}
    task = guess_task(loaded.table.frame[target])
    problem = with_role(loaded, problem, "exposure", None)  # It was the earlier target's.
    changed = replace(_without_role(problem, target), target=target, task=task, positive=None)
    return with_safeguards(loaded, with_features(loaded, changed, {*problem.features, *earlier}))


def with_role(loaded: LoadedTable, problem: Problem, role: str, name: str | None) -> Problem:
    """Return the problem with this column in a role. The last one is learnt from if usable."""
    if name and (rival := _RIVAL_ROLES.get(role, "")) in problem.roles:
        problem = with_role(loaded, problem, rival, None)
    if name and role == "exposure" and loaded.columns[problem.target].kind is Kind.NUMERIC:
        # Small counts start as classes.
        problem = replace(problem, task=Task.REGRESSION, positive=None)
    earlier = problem.roles.get(role)
    freed = {earlier} if earlier and not loaded.columns[earlier].left_out else set()
    together = problem.copies_together and role != "group"
    changed = replace(_without_role(problem, name), **{role: name})
    if together != problem.copies_together or role == "time":
        changed = changed.with_copies_together(together)
    if role == "weight":
        counts = name is not None and _holds_counts(loaded, problem, name)
        changed = replace(changed, counts=counts or None, divides_counts=counts)
    return with_features(loaded, changed, {*problem.features, *freed})


def _holds_counts(loaded: LoadedTable, problem: Problem, name: str) -> bool:
    frame = loaded.table.frame
    if is_named_as_count(name):
        return can_be_counts(frame[name])
    return counts_rows(frame, name, problem.features, problem.target)


def _without_role(problem: Problem, name: str | None) -> Problem:
    freed = replace(problem, **{role: None for role, has in problem.roles.items() if has == name})
    return freed if freed.weight else replace(freed, divides_counts=False)


def check_problem(loaded: LoadedTable, problem: Problem) -> None:
    """Raise `DataError` unless a model can learn from this."""
    name = problem.target
    check_division(problem)
    named = (name, *problem.features, *problem.roles.values())
    if len(set(named)) < len(named):
        raise DataError("A column cannot be used twice, or to predict itself.")
    if absent := set(named) - loaded.columns.keys():
        raise DataError(f"The table has no column {min(absent)[:80]!r}.")
    if related := loaded.related_to(name).intersection(problem.features):
        raise DataError(f"{min(related)!r} would give {name!r} away. Untick it.")
    target = loaded.columns[name]
    if len(loaded.columns) == 1:
        raise DataError(
            "This table has only one column, so there is no column to learn from. Choose "
            "another sheet or table in the dashboard."
            if len(loaded.table.sheets) > 1
            else "The file has only one column, so there is no column to learn from. If it "
            "should have more, choose the separator in the dashboard's reading options."
        )
    if not target.n_distinct:
        raise DataError(f"{name!r} is blank on every row. Choose another column to predict.")
    if target.n_distinct == 1:
        raise DataError(f"{name!r} has one value only. Choose another column to predict.")
    if target.kind is Kind.DATE:
        raise DataError(f"{name!r} holds dates. Choose a number or a category.")
    is_numeric = target.kind is Kind.NUMERIC
    if problem.task is Task.REGRESSION and not is_numeric:
        remedy = "Choose classification, or read it as numbers in the dashboard."
        raise DataError(f"{name!r} does not hold numbers. {_to_blank(loaded, name) or remedy}")
    if problem.task is Task.CLASSIFICATION and target.n_distinct > limits.CLASSES.value:
        fault = (
            f"{name!r} has {target.n_distinct:,} classes, over the limit of {limits.CLASSES.value}."
        )
        remedy = "Choose regression." if is_numeric else _to_blank(loaded, name)
        raise DataError(f"{fault} {remedy or 'Choose another column.'}")
    if not problem.features:
        raise DataError(
            "There is no column to learn from. Add one, or tick one under Columns in the dashboard."
        )
    check_roles(loaded, problem)


def _to_blank(loaded: LoadedTable, name: str) -> str:
    """Return the remedy for a target that a few texts keep from being numbers, or else nothing."""
    levels = list(map(level_text, loaded.table.frame[name].dropna().unique()))
    texts = [level for level in levels if not parse_number(level)]
    if not 0 < 2 * len(texts) < len(levels):
        return ""
    return (
        f"Its values are numbers, except {listed(texts)}. To predict a number, blank those cells."
    )


def check_roles(loaded: LoadedTable, problem: Problem) -> None:
    """Raise `DataError` unless each column with a role is there, and can fill it."""
    if absent := set(problem.roles.values()) - loaded.columns.keys():
        raise DataError(f"The table has no column {min(absent)[:80]!r}.")
    if problem.roles:
        frame = loaded.table.frame
        role_values(frame, counted_rows(frame, problem)[0], problem)


def check_division(problem: Problem) -> None:
    """Raise `DataError` unless the seed and the share of test rows are in range."""
    SEED.checked(problem.seed)
    TEST_PERCENT.checked(round(100 * problem.test_share, 9))
