"""Use a private part of Streamlit, and go on without it if a later Streamlit has changed it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@contextmanager
def if_possible(task: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log_once(task, type(error).__name__)


@cache
def _log_once(task: str, fault: str) -> None:
    message = "With this version of Streamlit, the dashboard cannot %s (%s). It goes on without."
    logging.getLogger(__name__).warning(message, task, fault)


def run_context() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()
