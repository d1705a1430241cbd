"""A MARS model's terms and equation, in words."""

from dtree_core.models.mars import Factor, Mars, Term
from dtree_core.models.split import BLANK
from dtree_core.models.wording import exact_text, level_names
from dtree_core.schema import Kind, Schema


def factor_text(factor: Factor, schema: Schema) -> str:
    column = schema.features[factor.feature]
    if factor.level is not None:
        level = "missing" if factor.level == BLANK else level_names([factor.level], column)[0]
        return f"[{column.name} is {level}]"
    if not factor.sign:
        return column.name
    knot = exact_text(factor.knot, column, with_unit=False)
    if factor.sign < 0:
        return f"max(0, {knot} − {column.name})"
    return f"max(0, {column.name} {f'+ {knot[1:]}' if knot.startswith('-') else f'− {knot}'})"


def term_text(term: Term, schema: Schema) -> str:
    return " × ".join(factor_text(factor, schema) for factor in term)


def response_text(model: Mars, response: int) -> str:
    """Return what one of the model's sums stands for."""
    names = model.schema.class_names
    return (
        f"Log-odds of {names[response + (len(names) == 2)]}" if names else model.schema.answer_name
    )


def reading_lines(model: Mars) -> list[str]:
    """Return all that it takes, beside the equations, to work out an answer by hand."""
    lines = ["[condition] is 1 if it holds and 0 if not."]
    for feature in model.used:
        if (column := model.schema.features[feature]).is_categorical:
            continue
        if column.kind is Kind.DATE:
            start = "midnight" if column.reading.time_of_day else "1970-01-01"
            zone = " UTC" * (column.reading.utc_offset is not None)
            lines.append(f"{column.name} counts in days, from {start}{zone}.")
        elif column.reading.unit:
            lines.append(f"{column.name} counts {exact_text(1, column)} as 1.")
        fill = exact_text(model.fills[feature], column)
        lines.append(f"A missing {column.name} is taken as {fill}.")
    if n_classes := len(model.schema.classes):
        scaled = ", scaled so that the classes sum to 1" * (n_classes > 2)
        lines.append(f"A probability is 1 / (1 + exp(-log-odds)){scaled}.")
    return lines


def equation_lines(model: Mars, response: int, *, exact: bool = False) -> list[str]:
    lines = [f"{response_text(model, response)} ="]
    for term, coefficient in zip(
        model.terms, model.coefficients[:, response].tolist(), strict=True
    ):
        size = repr(abs(coefficient)) if exact else f"{abs(coefficient):.7g}"
        product = " × ".join(filter(None, [size, term_text(term, model.schema)]))
        lines.append(f"  {'−' if coefficient < 0 else '+'} {product}")
    return lines
