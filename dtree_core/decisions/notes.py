"""Word the notes on a plan, for the Decide page and the exported files."""

from dtree_core.models.decision import cutoff_text
from dtree_core.text.notes import Severity, note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, counted, joined, share_text

_INFO, _WARNING = note(Severity.INFO), note(Severity.WARNING)


def budget_text(share: float) -> str:
    return share_text(share, 1).replace(".0%", "%")


def about_text(count: float) -> str:
    """Return an expected count, which has a decimal only if it is small."""
    return f"{count:,.0f}" if count >= 9.95 else count_text(count)


def _everyone(is_weighted: bool) -> str:
    return "the past population" if is_weighted else "past rows"


@_INFO
def budget_gain(*, share: float, gain: float, target: str, name: str, is_weighted: bool) -> str:
    reach = (
        f"Acting on the likeliest {budget_text(share)} of {_everyone(is_weighted)} reaches "
        f"{share_text(gain)} of those where {target} is “{name}”"
    )
    if round(gain / share, 1) > 1:
        return f"{reach}, {gain / share:.1f} times as many as at random."
    if round(gain / share, 1) == 1:
        return f"{reach}, about as many as at random."
    return f"{reach}, fewer than at random."


@_INFO
def tested_on_past_rows() -> str:
    return (
        "This is a test on past rows. It has no list to act on, which needs rows with no outcome."
    )


@_INFO
def list_should_reach(
    *,
    n_acted: int,
    weight: float | None,
    target: str,
    name: str,
    found: float,
    low: int,
    high: int,
    at_random: float,
) -> str:
    rows = "the top row" if n_acted == 1 else f"the top {n_acted:,} rows"
    weighing = "" if weight is None else f", of weight {number_text(weight)},"
    return (
        f"Acting on {rows}{weighing} should reach about {about_text(found)} where {target} is "
        f"“{name}” ({low:,} to {high:,}), against {about_text(at_random)} at random."
    )


@_INFO
def list_should_average(
    *, n_acted: int, target: str, mean: float, low: float, high: float, at_random: float
) -> str:
    rows = "this row" if n_acted == 1 else f"these {n_acted:,} rows"
    return (
        f"In {rows}, {target} should average about {number_text(mean, 4)} ({number_text(low, 4)} "
        f"to {number_text(high, 4)}), against {number_text(at_random, 4)} at random."
    )


@_INFO
def list_should_cost(*, value: float, low: float, high: float, alone: float, is_gain: bool) -> str:
    return (
        f"In all, the plan should {'earn' if is_gain else 'cost'} about {number_text(value)} "
        f"({number_text(low)} to {number_text(high)}), against {number_text(alone)} for the best "
        "way to treat every row alike."
    )


@_WARNING
def list_may_fall_short(*, name: str) -> str:
    return (
        f"The model does worse on the rows of {name} whose outcome is known than it did on past "
        "rows, so the list may fall short of these figures."
    )


@_WARNING
def list_rests_on_shifted_columns(*, name: str, columns: tuple[str, ...], share: float) -> str:
    names = joined([f"“{each}”" for each in columns], "and", most=3)
    return (
        f"The expected figures may be far off: in {name}, {names} "
        f"{'has' if len(columns) == 1 else 'have'} shifted enough to move about "
        f"{share_text(share)} of the rows to another segment."
    )


@_INFO
def list_marks(*, n_acted: int, n_rows: int) -> str:
    return f"The list marks {n_acted:,} of {counted(n_rows, 'open row')} to act on."


@_INFO
def list_without_test(*, n_acted: int, n_rows: int) -> str:
    marks = list_marks(n_acted=n_acted, n_rows=n_rows)
    return f"{marks} A saved model has no test rows to say what they should reach."


@_INFO
def list_crosses_segments(*, n_segments: int) -> str:
    return (
        f"The rows to act on come from {counted(n_segments, 'segment')}. A row with a blank is "
        "shared among leaves, so it is ranked by its own estimate, not by its segment's."
    )


@_INFO
def budget_mean(
    *,
    share: float,
    target: str,
    mean: float,
    overall: float,
    lowest: bool,
    rows: str,
    is_weighted: bool,
) -> str:
    return (
        f"The {'weighted ' * is_weighted}mean {target} is {number_text(mean, 4)} in the "
        f"{budget_text(share)} of {rows} with the {'lowest' if lowest else 'highest'} "
        f"predictions, against {number_text(overall, 4)} in all {rows}."
    )


@_INFO
def budget_takes_whole_segments(*, n_whole: int) -> str:
    return f"The budget takes {counted(n_whole, 'whole segment')}, and cuts through none."


def _whole_and_part(n_whole: int, part: float, segment: str) -> str:
    whole = f"{counted(n_whole, 'whole segment')} and " if n_whole else ""
    return f"The budget takes {whole}{share_text(part)} of “{segment}”"


@_INFO
def budget_cuts_leaf(*, n_whole: int, part: float, segment: str) -> str:
    return (
        f"{_whole_and_part(n_whole, part, segment)}, whose rows the tree cannot tell apart. "
        "They are drawn by lot, and the same file always gives the same draw."
    )


@_INFO
def budget_cuts_band(*, n_whole: int, part: float, segment: str) -> str:
    return (
        f"{_whole_and_part(n_whole, part, segment)}, whose rows are taken in the model's order. "
        "Ties are drawn by lot, and the same file always gives the same draw."
    )


@_INFO
def cutoff_within_budget(*, share: float) -> str:
    return f"A cut-off takes whole segments only: {share_text(share)} of past rows."


@_INFO
def no_cutoff_within_budget(*, next_percent: int) -> str:
    return f"A cut-off takes whole segments, so it needs {next_percent}% of past rows."


@_WARNING
def few_positives(*, n_rows: int, name: str) -> str:
    rows = counted(n_rows, "test row is", "test rows are")
    return f"Only {rows} “{name}”, so these figures are rough."


@_WARNING
def gain_within_chance() -> str:
    return "Chance alone could explain the lead over acting at random."


@_WARNING
def budget_is_empty() -> str:
    return "A budget of 0 acts on no row. Give a larger one."


@_WARNING
def budget_buys_no_row(*, budget: float, first: float) -> str:
    short = "less than one row"
    if first != 1:
        short = f"{number_text(budget)}, but the top row stands for {number_text(first)}"
    return f"The budget comes to {short}, so no row is acted on. Give a larger one."


@_INFO
def budget_adds_up_counts(*, column: str, spent: float) -> str:
    return (
        f"A row takes as much of the budget as its {column}, and the rows to act on take "
        f"{spent:,.12g}."
    )


@_WARNING
def class_not_tested(*, name: str) -> str:
    return f"No test row is “{name}”, so nothing shows how many of them a budget would reach."


@_INFO
def cutoff_costs(
    *, name: str, measure: str, cutoff: float, cost: float, on_all: float, on_none: float
) -> str:
    return (
        f"Treating a row as “{name}” from a {measure} of {cutoff_text(cutoff)} costs "
        f"{number_text(cost)} per past row, against {number_text(on_none)} for treating no one "
        f"so and {number_text(on_all)} for everyone."
    )


@_INFO
def cutoff_earns(
    *, name: str, measure: str, cutoff: float, cost: float, on_all: float, on_none: float
) -> str:
    def outcome(cost: float) -> str:
        if not cost:
            return "earns nothing"
        return f"{'loses' if cost > 0 else 'earns'} {number_text(abs(cost))}"

    return (
        f"Acting on a row as “{name}” from a {measure} of {cutoff_text(cutoff)} "
        f"{outcome(cost)} per past row. Acting on everyone {outcome(on_all)}, and acting "
        f"on no one {outcome(on_none)}."
    )


@_INFO
def cutoff_chosen(*, is_edited: bool) -> str:
    if is_edited:
        return (
            "The cut-off is the cheapest in cross-validation, where each fold recounted the edited "
            "tree's leaves."
        )
    return "The cut-off is the cheapest in cross-validation."


@_INFO
def least_cost(*, cost: float, name: str, alone: float) -> str:
    return (
        f"Giving each row the answer of least expected cost comes to {number_text(cost)} per row, "
        f"against {number_text(alone)} for answering “{name}”, the cheapest single answer, for all."
    )


@_WARNING
def acting_never_pays(*, name: str) -> str:
    return (
        f"At these costs, no cut-off did better in cross-validation than treating no row as "
        f"“{name}”. Check the costs, or try a model that ranks better."
    )


@_WARNING
def action_needs_no_model(*, pays: bool) -> str:
    if pays:
        return "The action costs nothing, so acting on everyone always wins. No model can help."
    return "A success earns no more than an action costs, so acting on no one always wins."


def _without_model(name: str | None) -> str:
    return "acting on no one" if name is None else f"treating every row as “{name}”"


@_WARNING
def decision_saves_nothing(*, name: str | None) -> str:
    return f"On past rows, the plan does no better than {_without_model(name)}."


@_WARNING
def saving_within_chance(*, name: str | None) -> str:
    return f"Chance alone could explain the plan's lead over {_without_model(name)}."


@_INFO
def figures_from_test_rows(*, n_rows: int, weight: str | None) -> str:
    rows = counted(n_rows, "test row")
    if weight is None:
        return f"The figures come from the {rows}, which had no say in the model or the order."
    return (
        f"The figures come from the {rows}, which had no say in the model or the order, and are "
        f"weighted by {weight}."
    )


@_WARNING
def figures_from_training_rows() -> str:
    return (
        "There are no test rows, so these figures and intervals come from the rows that the model "
        "learnt from. They are optimistic."
    )


@_INFO
def cutoff_catches(
    *, name: str, cutoff: float, sensitivity: float, precision: float, is_weighted: bool
) -> str:
    return (
        f"A cut-off of {cutoff_text(cutoff)} catches {share_text(sensitivity)} of the past "
        f"“{name}” rows{', by weight' * is_weighted}, and {share_text(precision)} of the rows that "
        f"it takes are “{name}”."
    )


@_INFO
def cutoff_reaches(*, measure: str, wanted: float, is_edited: bool) -> str:
    recounted = ", where each fold recounted the edited tree's leaves" * is_edited
    return (
        f"The cut-off was chosen for a {measure} of at least {cutoff_text(wanted)} in "
        f"cross-validation{recounted}."
    )


@_WARNING
def cutoff_takes_no_past_row(*, cutoff: float) -> str:
    return f"No past row reaches the cut-off of {cutoff_text(cutoff)}, so it is untested."


@_INFO
def short_within_chance(*, measure: str, wanted: float) -> str:
    return f"The {measure} on past rows is under {cutoff_text(wanted)}, but within chance of it."


@_WARNING
def clearly_short(*, measure: str, wanted: float) -> str:
    return (
        f"The {measure} on past rows is under {cutoff_text(wanted)} by more than chance explains. "
        "Ask for more, to leave a margin."
    )


@_WARNING
def precision_needs_no_model(*, wanted: float) -> str:
    return (
        f"Acting on every row has a precision of at least {cutoff_text(wanted)} in "
        "cross-validation, so this needs no model."
    )


@_WARNING
def precision_out_of_reach(*, wanted: float, best: float | None) -> str:
    most = "" if best is None else f" The most that one reaches is {cutoff_text(best)}."
    return (
        f"No cut-off reaches a precision of {cutoff_text(wanted)} in cross-validation, so no row "
        f"is acted on.{most}"
    )


@_WARNING
def sensitivity_takes_everyone(*, wanted: float, best: float | None) -> str:
    most = "" if best is None else f" Short of that, the most is {cutoff_text(best)}."
    return f"To catch {cutoff_text(wanted)} in cross-validation, every row must be acted on.{most}"
