"""Set up, once for each server, what Streamlit has no public call for."""

from functools import cache

from dtree_ui.runtime import memory, stopping, widget_changes
from dtree_ui.runtime.private_parts import if_possible


@cache
def set_up() -> None:
    with if_possible("free memory in the background"):
        from streamlit import runtime

        if runtime.exists() and type(server := runtime.get_instance()) is runtime.Runtime:
            memory.start_freeing(server)
            stopping.cancel_jobs_at_stop()
            stopping.cancel_jobs_at_exit()
            widget_changes.finish_callbacks()
