"""Choose names for the columns that a query adds."""

from collections.abc import Iterable
from itertools import chain, count

from dtree_core.codegen.sql.dialects import Dialect

#: PostgreSQL cuts a name at 63 bytes. This leaves room for a number.
_MOST_BYTES = 58


def unused_name(taken: Iterable[str], wanted: str = "prediction") -> str:
    """Return the wanted name, with a number after it if it is taken in any case of letters."""
    lowered = {name.lower() for name in taken}
    names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
    return next(name for name in names if name.lower() not in lowered)


def safe_names(wanted: Iterable[str], taken: Iterable[str], dialect: Dialect) -> dict[str, str]:
    """Return, for each wanted name, one that the database can hold and tell from every other."""
    used, names = list(taken), {}
    for name in wanted:
        legal = "".join(
            c if c.isprintable() and c not in dialect.not_in_names else "_" for c in name
        )
        short = legal.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip()
        names[name] = unused_name(used, short)
        used.append(names[name])
    return names
