"""Say in words the formulas that the menus write. Any other is shown as it was typed."""

import re

from dtree_core.text.phrases import joined, shortened

_NAME = r'(?:[^\W\d]\w*|"(?:[^"]|"")*")'
_VALUE = r"(?:'(?:[^']|'')*'|-?[0-9][0-9.]*(?:e[+-]?[0-9]+)?)"
COMPARISON_WORDS = {
    ">=": "is at least",
    ">": "is over",
    "<=": "is at most",
    "<": "is under",
    "=": "is",
    "<>": "is not",
}


def formula_words(formula: str) -> str:
    formula = re.sub(rf"\A({_NAME}) (?:NOT IN \(''\)|<> '')\Z", r"\1 IS NOT NULL", formula)
    if found := re.fullmatch(rf"({_NAME}) (NOT )?IN \(({_VALUE}(?:, {_VALUE})*)\)", formula):
        values = list(map(_value, re.findall(_VALUE, found[3])))
        return f"{_name(found[1])} is {'not ' * bool(found[2])}{joined(values, most=4)}"
    if found := re.fullmatch(rf"({_NAME}) (<>|[<>]=?|=) ({_VALUE})", formula):
        return f"{_name(found[1])} {COMPARISON_WORDS[found[2]]} {_value(found[3])}"
    if found := re.fullmatch(rf"({_NAME}) IS (NOT )?NULL", formula):
        return f"{_name(found[1])} is {'not ' * bool(found[2])}blank"
    if found := re.fullmatch(rf"({_NAME}) ([-/]) ({_NAME})", formula):
        return f"{_name(found[1])} {'−' if found[2] == '-' else '÷'} {_name(found[3])}"
    if found := re.fullmatch(rf"days_between\(({_NAME}), ({_NAME})\)", formula):
        return f"the days from {_name(found[1])} to {_name(found[2])}"
    if found := re.fullmatch(rf"(year|month|weekday|hour)\(({_NAME})\)", formula):
        return f"the {found[1]} of {_name(found[2])}"
    return _bands(formula) or formula


def _bands(formula: str) -> str | None:
    if not (first := re.match(rf"if\(({_NAME}) < ", formula)):
        return None
    name = re.escape(first[1])
    below = rf"if\({name} < ({_VALUE}), {_VALUE}, "
    cuts = re.findall(below, formula)
    last = rf"if\({name} >= {re.escape(cuts[-1])}, {_VALUE}, NULL\)+" if cuts else ""
    if not (cuts and re.fullmatch(f"(?:{below})+{last}", formula)):
        return None
    return f"{_name(first[1])} in bands, cut at {joined(list(map(_value, cuts)), 'and', most=8)}"


def _name(token: str) -> str:
    return token[1:-1].replace('""', '"') if token[0] == '"' else token


def _value(token: str) -> str:
    if token[0] != "'":
        return token
    return "“" + shortened(token[1:-1].replace("''", "'"), 40) + "”"
