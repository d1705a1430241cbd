"""Values that are worked out when first asked for."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's holds one lock for all instances, so one visitor would wait for another.

        This has none. If two threads work the value out at once, both get the first to be ready.
        """

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


def cached_on_first_argument(function: F) -> F:
    """Keep a function's results in its first argument, so that they last as long as that does."""

    @functools.wraps(function)
    def cached(owner: Any, *others: Any) -> Any:
        results = vars(owner).setdefault(f"_{function.__name__}", {})
        if others not in results:
            results[others] = function(owner, *others)
        return results[others]

    return cast(F, cached)
