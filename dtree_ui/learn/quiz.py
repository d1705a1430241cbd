"""Ask a lesson's question, and check what was typed."""

import math

import streamlit as st

from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.phrases import shortened
from dtree_ui.learn.questions import Question
from dtree_ui.text import md


def typed_number(text: str) -> float | None:
    """Return the value of `0.25`, `0,25`, `25%` or `1/4`, or None if it is no number.

    No answer is in the thousands, so a point or a comma is a decimal mark.
    """
    values = []
    for part in text.split("/", 1):
        number = parse_number(part)
        if number is None or number.unit not in ("", "%"):
            return None
        value = min(filter(math.isfinite, (number.with_point, number.with_comma)), key=abs)
        values.append(value / 100 if number.unit else value)
    top, bottom = (*values, 1.0)[:2]
    return top / bottom if bottom else None


def ask(question: Question, key: str) -> None:
    with st.form(f"question_{key}"):
        st.markdown(f"**Your turn.** {md(question.prompt)}")
        with st.container(horizontal=True):
            # A text box, since Streamlit's box for numbers reads 0,25 as 25.
            typed = st.text_input(
                "Your answer",
                placeholder=f"To {question.places} decimals" if question.places else "A count",
                label_visibility="collapsed",
                width=170,
                key=f"answer_{key}",
            ).strip()
            is_pressed = st.form_submit_button("Check")
        if typed:
            _show_verdict(question, typed)
        elif is_pressed:
            st.info("Type your answer first.")


def _show_verdict(question: Question, typed: str) -> None:
    value, answer = typed_number(typed), f"{question.answer:.{question.places}f}"
    if value is None:
        st.error(md(f"“{shortened(typed, 40)}” is not a number. Write it as 0.25, 0,25 or 1/4."))
        return
    if question.accepts(value):
        st.success(f"Right: the answer is {answer}.", icon=":material/check:")
    else:
        st.warning(f"Not quite: you gave {value:g}, and the answer is {answer}.")
    st.text("\n".join(question.working))
