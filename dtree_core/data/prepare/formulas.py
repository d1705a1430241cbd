"""Parse a formula, which is a closed subset of SQL's expressions and is never run as code."""

import math
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn

from dtree_core.data.prepare import operations
from dtree_core.data.prepare.expressions import Expression
from dtree_core.errors import DataError
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.text.phrases import shortened

#: Of a formula's text; and of its operations, once the added columns in it are written out.
MOST_CHARACTERS, MOST_OPERATIONS, MOST_DEPTH = 4000, 2000, 50

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    | (?P<word>[^\W\d]\w*) | (?P<name>"(?:[^"]|"")*") | (?P<text>'(?:[^']|'')*')
    | (?P<sign><>|<=|>=|!=|==|\S)""",
    re.VERBOSE,
)
_OTHER_SIGNS = {
    "!=": "<>",
    "==": "=",
    "≠": "<>",
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "×": "*",
    "÷": "/",
}
_KEYWORDS = ("and", "or", "not", "in", "is", "null")
#: How tightly each operator binds.
_OR, _AND, _NOT, _COMPARE, _ADD, _MULTIPLY, _NEGATE = range(1, 8)
_STRENGTH = {"or": _OR, "and": _AND, "+": _ADD, "-": _ADD, "*": _MULTIPLY, "/": _MULTIPLY}
_STRENGTH |= dict.fromkeys((*operations.COMPARISONS, "in", "is", "not"), _COMPARE)


class _Token(NamedTuple):
    #: A group of `_TOKEN`, or "end". A keyword counts as a sign.
    kind: str
    text: str
    start: int


def parse(formula: str, columns: Mapping[str, Expression]) -> Expression:
    """Return the formula's expression. A `DataError` names the place and the cause of a fault."""
    if len(formula) > MOST_CHARACTERS:
        raise DataError(f"A formula can have {MOST_CHARACTERS:,} characters, and no more.")
    if not formula.strip():
        raise DataError("The formula is empty.")
    return _Parser(formula, columns).whole()


def names_in(formula: str, columns: Mapping[str, Expression]) -> set[str]:
    """Return the columns that a sound formula names."""
    parser = _Parser(formula, columns)
    parser.whole()
    return parser.used


def quoted_name(name: str) -> str:
    """Return a column's name as a formula writes it."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in _KEYWORDS
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def texts_in(formula: str) -> list[str]:
    """Return the texts that a formula has in single quotes."""
    return [t.text[1:-1].replace("''", "'") for t in _tokens(formula) if t.kind == "text"]


def _tokens(formula: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(formula):
        kind, text = str(match.lastgroup), match[0]
        if kind == "word" and text.lower() in _KEYWORDS:
            kind, text = "sign", text.lower()
        tokens.append(_Token(kind, _OTHER_SIGNS.get(text, text), match.start()))
    return [*tokens, _Token("end", "", len(formula))]


class _Parser:
    def __init__(self, formula: str, columns: Mapping[str, Expression]) -> None:
        self._formula, self._columns = formula, columns
        self._tokens, self._at, self._depth = _tokens(formula), 0, 0
        self.used: set[str] = set()

    def whole(self) -> Expression:
        expression = self._expression(0)
        if self._next.kind != "end":
            self._refuse_next("an operator")
        return expression

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self) -> _Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _takes(self, sign: str) -> bool:
        is_there = self._next[:2] == ("sign", sign)
        self._at += is_there
        return is_there

    def _expect(self, sign: str) -> None:
        if not self._takes(sign):
            self._refuse_next(sign.upper() if sign.isalpha() else f"“{sign}”")

    def _expression(self, weaker: int) -> Expression:
        """Read operators for as long as they bind more tightly than `weaker`."""
        self._depth += 1
        if self._depth > MOST_DEPTH:
            self._refuse(self._next, f"It is nested more than {MOST_DEPTH} deep.")
        left = self._operand()
        while self._next.kind == "sign" and _STRENGTH.get(self._next.text, 0) > weaker:
            left = self._operation(left, self._take())
        self._depth -= 1
        return left

    def _operation(self, left: Expression, token: _Token) -> Expression:
        sign, strength = token.text, _STRENGTH[token.text]
        if sign in ("is", "in", "not"):
            is_negated = self._takes("not") if sign == "is" else sign == "not"
            if sign != "in":
                self._expect("null" if sign == "is" else "in")
            if sign == "is":
                test = self._built(token, operations.is_null, left)
            else:
                test = self._built(token, operations.membership, left, self._list())
            return operations.logic("not", test) if is_negated else test
        right = self._expression(strength)
        if strength != _COMPARE:
            build = operations.logic if strength < _NOT else operations.arithmetic
            return self._built(token, build, sign, left, right)
        if self._next.text in operations.COMPARISONS:
            self._refuse(self._next, "Two comparisons must be joined by AND or OR.")
        return self._built(token, operations.comparison, sign, left, right)

    def _operand(self) -> Expression:
        token = self._next
        if self._takes("("):
            inner = self._expression(0)
            self._expect(")")
            return inner
        if self._takes("not"):
            return self._built(token, operations.logic, "not", self._expression(_NOT))
        if self._takes("-"):
            return self._built(token, operations.arithmetic, "negative", self._expression(_NEGATE))
        if self._takes("null"):
            return operations.constant(None)
        if token.kind in ("sign", "end"):
            self._refuse_next("a column, a number or a text")
        self._take()
        if token.kind == "number":
            if not math.isfinite(number := float(token.text)):
                self._refuse(token, "That number is too large.")
            return operations.constant(number)
        if token.kind == "word" and self._next[:2] == ("sign", "("):
            return self._built(token, operations.function, token.text.lower(), self._list())
        quote = "" if token.kind == "word" else token.text[0]
        text = token.text[1:-1].replace(2 * quote, quote) if quote else token.text
        return operations.constant(text) if token.kind == "text" else self._column(token, text)

    def _list(self) -> list[Expression]:
        self._expect("(")
        listed = [self._expression(0)]
        while self._takes(","):
            listed.append(self._expression(0))
        self._expect(")")
        return listed

    def _column(self, token: _Token, name: str) -> Expression:
        if name not in self._columns:
            alike = [own for own in self._columns if spelling_key(own) == spelling_key(name)]
            if len(alike) != 1:
                self._refuse(token, f"There is no column {name[:40]!r}.{self._hint(token, name)}")
            name = alike[0]
        self.used.add(name)
        return self._columns[name]

    def _hint(self, token: _Token, name: str) -> str:
        rest, by_key = self._formula[token.start :].lower(), {c.lower(): c for c in self._columns}
        unquoted = [key for key in by_key if len(key) > len(name) and rest.startswith(key)]
        if any(name in each.levels for each in self._columns.values()) and not unquoted:
            return f" A category goes in single quotes: {quoted_text(name)}."
        near = sorted(unquoted, key=len)[-1:] or get_close_matches(
            name.lower()[:80], by_key, 1, 0.5
        )
        return f" Did you mean {quoted_name(by_key[near[0]])}?" if near else ""

    def _built(self, token: _Token, build: Callable[..., Expression], *parts: Any) -> Expression:
        try:
            built = build(*parts)
        except DataError as error:
            self._refuse(token, str(error))
        if built.size > MOST_OPERATIONS or built.depth > 2 * MOST_DEPTH:
            self._refuse(token, "With the columns that it is made from, it has too many parts.")
        return built

    def _refuse_next(self, wanted: str) -> NoReturn:
        token, before = self._next, self._tokens[max(self._at - 1, 0)]
        if token.text in ("'", '"'):
            self._refuse(token, "This quotation mark is never closed.")
        if token.text in tuple("‘’“”"):
            self._refuse(token, "Use straight quotes: ' for a text, and \" for a column.")
        if token.text == "," and before.kind == "number":
            self._refuse(token, "Write a number with a decimal point, and no thousands mark.")
        self._refuse(token, f"There should be {wanted} here.")

    def _refuse(self, token: _Token, cause: str) -> NoReturn:
        place = f"character {token.start + 1} (“{shortened(token.text, 20)}”)"
        raise DataError(f"At {'the end' if token.kind == 'end' else place} of the formula: {cause}")
