"""The dashboard. Its public API is `open_dashboard`, and nothing else."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dtree_ui.shell.from_python import open_dashboard

__all__ = ["open_dashboard"]

if not TYPE_CHECKING:  # Loaded on first use, so that the server starts before pandas has loaded.

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from dtree_ui.shell.from_python import open_dashboard

        return open_dashboard
