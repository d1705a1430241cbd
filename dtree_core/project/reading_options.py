"""Name the options with which a project's file is read."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict

from dtree_core.prepare_steps import PrepareStep

#: The reading options that leave rows out.
ROW_OPTIONS = ("skip_hidden_rows", "skip_subtotals", "skip_remarks")
#: The reading options that decide which cells the table has.
LAYOUT_OPTIONS = ("sheet", "encoding", "separator", "header_line")


class ReadingOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The names and types of `read_table`'s options, and the steps that prepare the table."""

    sheet: str | None = None
    separator: str | None = None
    encoding: Annotated[str, msgspec.Meta(pattern=r"\A[ -~]*\Z")] | None = None
    decimal: str | None = None
    header_line: Annotated[int, msgspec.Meta(lt=2**53)] | None = None
    day_first: bool | None = None
    kinds: dict[str, str] | None = None
    orders: dict[str, list[str]] | None = None
    merge_spellings: bool | None = None
    first_years: dict[str, int] | None = None
    keep_zones: bool | None = None
    skip_hidden_rows: bool | None = None
    skip_subtotals: bool | None = None
    skip_remarks: bool | None = None
    scale_percentages: bool | None = None
    steps: tuple[PrepareStep, ...] = ()

    @property
    def given(self) -> dict[str, Any]:
        """Return the options that are set."""
        return {name: value for name, value in asdict(self).items() if value not in (None, {}, ())}


def layout_of(options: Mapping[str, Any]) -> tuple[Any, ...]:
    """Return the values of the reading options that decide which cells form the table."""
    return tuple(map(options.get, LAYOUT_OPTIONS))
