"""What a plan says, on the Decide page and in what is handed over."""

from dtree_core.models.decision import cutoff_text
from dtree_core.text.notes import Severity, note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, share_text

_INFO, _WARNING = note(Severity.INFO), note(Severity.WARNING)


def _budget_text(share: float) -> str:
    return share_text(share, 1).replace(".0%", "%")


def _everyone(is_weighted: bool) -> str:
    return "the population" if is_weighted else "rows"


@_INFO
def budget_gain(*, share: float, gain: float, target: str, name: str, is_weighted: bool) -> str:
    reach = (
        f"Acting on the likeliest {_budget_text(share)} of {_everyone(is_weighted)} reaches "
        f"{share_text(gain)} of those where {target} is “{name}”"
    )
    if round(gain / share, 1) > 1:
        return f"{reach}, {gain / share:.1f} times as many as at random."
    if round(gain / share, 1) == 1:
        return f"{reach}, about as many as at random."
    return f"{reach}, fewer than at random."


@_INFO
def budget_in_rows(
    *, n_rows: float, n_found: float, name: str, low: float, high: float, is_weighted: bool
) -> str:
    amount = (
        f"a weight of {n_rows:,.0f}, of which about {n_found:,.0f} is “{name}”"
        if is_weighted
        else f"{counted(int(n_rows + 1e-6), 'row')}, with about {n_found:,.0f} “{name}” among them"
    )
    return (
        f"In a table like this one, that is {amount}. The reach has a 95% interval of "
        f"{share_text(low)} to {share_text(high)}."
    )


@_INFO
def budget_mean(
    *, share: float, target: str, mean: float, overall: float, lowest: bool, is_weighted: bool
) -> str:
    return (
        f"The mean is {number_text(mean, 4)} in the {_budget_text(share)} of "
        f"{_everyone(is_weighted)} with the {'lowest' if lowest else 'highest'} predicted "
        f"{target}, against {number_text(overall, 4)} overall."
    )


def _budget_takes(in_list: bool) -> str:
    """Return the words for what the budget takes.

    The list holds the whole table, so its segments differ a little in size.
    """
    return "In the list, the budget takes" if in_list else "Among the rows scored, the budget takes"


@_INFO
def budget_takes_whole_segments(*, n_whole: int, in_list: bool) -> str:
    return f"{_budget_takes(in_list)} {counted(n_whole, 'whole segment')}, and cuts through none."


def _whole_and_part(n_whole: int, part: float, in_list: bool) -> str:
    whole = f"{counted(n_whole, 'whole segment')} and " if n_whole else ""
    return f"{_budget_takes(in_list)} {whole}{share_text(part)} of segment {n_whole + 1}"


@_INFO
def budget_cuts_leaf(*, n_whole: int, part: float, in_list: bool) -> str:
    return (
        f"{_whole_and_part(n_whole, part, in_list)}, whose rows the tree cannot tell apart, so "
        "they are drawn at random."
    )


@_INFO
def budget_cuts_band(*, n_whole: int, part: float, in_list: bool) -> str:
    return f"{_whole_and_part(n_whole, part, in_list)}, whose rows are taken in the model's order."


@_INFO
def rule_within_budget(*, share: float, gain: float, is_weighted: bool) -> str:
    return (
        f"A rule takes whole segments only, so it acts on {share_text(share)} of "
        f"{_everyone(is_weighted)}, and reaches {share_text(gain)}."
    )


@_WARNING
def rule_far_within_budget(
    *, share: float, gain: float, is_weighted: bool, next_percent: int
) -> str:
    return (
        "The workbook's list uses the whole budget. A rule takes whole segments only, so it acts "
        f"on just {share_text(share)} of {_everyone(is_weighted)}, and reaches {share_text(gain)}. "
        f"To add the next segment, raise the budget to {next_percent}%."
    )


@_INFO
def no_rule_within_budget(*, next_percent: int) -> str:
    return f"A rule takes whole segments only, so there is none under a budget of {next_percent}%."


@_WARNING
def few_positives(*, n_rows: int, name: str) -> str:
    rows = counted(n_rows, "test row is", "test rows are")
    return f"Only {rows} “{name}”, so these figures are rough."


@_WARNING
def gain_within_chance() -> str:
    return "With so few test rows, chance alone could explain the lead over acting at random."


@_WARNING
def budget_is_empty() -> str:
    return "A budget of 0 acts on no row. Give a larger one."


@_WARNING
def class_not_tested(*, name: str) -> str:
    return f"No test row is “{name}”, so nothing shows how many of them a budget would reach."


@_INFO
def cutoff_costs(
    *, name: str, measure: str, cutoff: float, cost: float, on_all: float, on_none: float
) -> str:
    return (
        f"Treating a row as “{name}” from a {measure} of {cutoff_text(cutoff)} costs "
        f"{number_text(cost)} per row, against {number_text(on_none)} for treating no one as "
        f"“{name}” and {number_text(on_all)} for everyone."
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
        f"{outcome(cost)} per row of the table. Acting on everyone {outcome(on_all)}, and acting "
        f"on no one {outcome(on_none)}."
    )


@_INFO
def cutoff_reach(*, share: float, gain: float | None, name: str, is_weighted: bool) -> str:
    takes = f"That takes {share_text(share)} of {_everyone(is_weighted)}"
    if gain is None:
        return f"{takes}, and no test row is “{name}”."
    return f"{takes}, and reaches {share_text(gain)} of those that are “{name}”."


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


@_WARNING
def rule_saves_nothing(*, name: str) -> str:
    return f"On these rows, the rule does no better than treating every row as “{name}”."


@_WARNING
def saving_within_chance(*, name: str) -> str:
    return f"Chance alone could explain the rule's lead over treating every row as “{name}”."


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
