"""What a model tells the user about its answers."""

from dtree_core.text.notes import Severity, note


@note(Severity.WARNING)
def outside_training_range(*, column: str, n_rows: int) -> str:
    if n_rows == 1:
        return (
            f"In {column!r}, 1 row lies outside the training range. MARS carries its straight "
            "lines on, so the answer there may be far off."
        )
    return (
        f"In {column!r}, {n_rows:,} rows lie outside the training range. MARS carries its straight "
        "lines on, so the answer there may be far off."
    )


@note(Severity.WARNING)
def one_answer_always_wins(*, name: str) -> str:
    return (
        f"With these costs, answering “{name}” never costs more than another answer, whatever the "
        "class really is. No model can help: check the costs."
    )


@note(Severity.INFO)
def constraint_holds(*, constraint: str) -> str:
    return f"{constraint}."


@note(Severity.WARNING)
def constraint_is_broken(*, constraint: str, one: int, other: int) -> str:
    return (
        f"An edit by hand breaks this constraint: {constraint}. A row that moves from Leaf {one} "
        f"to Leaf {other} goes against it."
    )
