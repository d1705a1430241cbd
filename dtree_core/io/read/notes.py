"""What the reader tells the user. `columns` holds the names of the columns that share a note."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from dtree_core.io.read import remedies
from dtree_core.text.lists import lines, listed, separator_name
from dtree_core.text.notes import Note, Severity, note
from dtree_core.text.phrases import counted, joined, zone_name

Texts = tuple[str, ...]


def shared_between_columns(notes: Iterable[Note]) -> list[Note]:
    """Return the notes, with those that differ only in their `columns` merged into one."""
    shared: dict[object, Note] = {}
    for each in notes:
        key = each.code, frozenset(item for item in each.values.items() if item[0] != "columns")
        earlier = shared[key].values["columns"] if key in shared else ()
        shared[key] = replace(
            each, values={**each.values, "columns": earlier + each.values["columns"]}
        )
    return list(shared.values())


# The file


@note(Severity.WARNING)
def encoding_guessed(*, words: Texts) -> str:
    shown = f", which gives {listed(words)}" if words else ""
    return f"The text was read as Western European{shown}. If that is wrong, choose the encoding."


@note(Severity.INFO)
def separator_guessed(*, separator: str) -> str:
    return f"Columns are separated by {separator_name(separator)}."


@note(Severity.INFO)
def sheet_guessed(*, sheet: str, others: Texts) -> str:
    return f"Read sheet {sheet!r}. The workbook also has {listed(others)}."


@note(Severity.INFO)
def merged_cells_repeated(*, n_cells: int) -> str:
    return f"Repeated {counted(n_cells, 'merged cell')} on each of the rows covered."


@note(Severity.INFO)
def formulas_without_results() -> str:
    return "Formulas with no saved result were read as blank. Recalculate and save again."


@note(Severity.WARNING)
def columns_without_results(*, columns: Texts) -> str:
    return (
        f"In {listed(columns, 5)}, formulas have no saved result, so their cells are blank. "
        "Open the workbook in a spreadsheet program, and save it again."
    )


@note(Severity.INFO)
def error_values_blanked(*, n_cells: int, examples: Texts, n_values: int) -> str:
    return (
        f"Read {counted(n_cells, 'cell')} with a spreadsheet's error as blank: "
        f"{listed(examples, total=n_values)}."
    )


@note(Severity.INFO)
def member_guessed(*, member: str, examples: Texts, n_values: int) -> str:
    return (
        f"Read {member!r}, the largest table in the zip file. "
        f"It also has {listed(examples, total=n_values)}."
    )


@note(Severity.INFO)
def value_labels_used(*, columns: Texts) -> str:
    return (
        f"In {listed(columns, 5)}, codes were replaced by their labels. "
        "To keep numeric codes, read them as numbers."
    )


@note(Severity.WARNING)
def value_labels_unused(*, columns: Texts, labels: tuple[tuple[str, str], ...]) -> str:
    pairs = joined([f"{code} is {listed([label])}" for code, label in labels], "and", most=5)
    return (
        f"In {listed(columns, 5)}, only some values have a label ({pairs}), so all were kept as "
        "numbers. If a label stands for no answer, blank its value."
    )


@note(Severity.INFO)
def declared_missing_blanked(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, any value that the file declares missing was read as blank."


@note(Severity.INFO)
def nested_columns_left_out(*, columns: Texts) -> str:
    return f"Left out {listed(columns)}, whose cells hold lists, records or bytes."


@note(Severity.WARNING)
def row_weights_ignored(*, n_rows: int) -> str:
    return f"The file gives a weight to {counted(n_rows, 'row')}, but every row counts once here."


# Its layout


@note(Severity.INFO)
def titles_skipped(*, first_lines: tuple[int, ...], n_lines: int, text: str) -> str:
    return f"Skipped {lines(first_lines, n_lines)} above the table, starting with {listed([text])}."


@note(Severity.WARNING, remedies.first_line_as_header)
def header_not_found(*, line: int) -> str:
    return (
        f"Line {line} looks like data, so the columns were named 'column 1' and so on. "
        "If it holds their names, choose it as the header line."
    )


@note(Severity.INFO)
def units_skipped(*, line: int, examples: Texts, n_values: int) -> str:
    return f"Skipped line {line}, which holds units or labels: {listed(examples, total=n_values)}."


@note(Severity.INFO)
def extra_headers_skipped(*, first_lines: tuple[int, ...], n_lines: int, text: str) -> str:
    return (
        f"Skipped the rest of the header on {lines(first_lines, n_lines)}, starting with "
        f"{listed([text])}."
    )


@note(Severity.INFO)
def lines_unwrapped() -> str:
    return "Whole lines were wrapped in quotes, so the table was read from inside the quotes."


@note(Severity.INFO)
def repeated_tabs_merged() -> str:
    return "Tabs in a row were read as one, which gives every row the same number of cells."


@note(Severity.WARNING)
def row_names_guessed(*, text: str) -> str:
    return (
        f"The rows have one more cell than the header, so their first cells, such as "
        f"{listed([text])}, were taken for row names. If that is wrong, add the missing name."
    )


@note(Severity.WARNING)
def may_not_be_table() -> str:
    return "The file looks more like a message or a letter than a table. Check its first rows."


@note(Severity.WARNING)
def very_few_rows(*, n_rows: int) -> str:
    return f"The file gave only {counted(n_rows, 'row')}. Check that it is the table you meant."


@note(Severity.WARNING)
def short_rows_padded(*, first_lines: tuple[int, ...], n_lines: int) -> str:
    return (
        f"Cells are missing from {lines(first_lines, n_lines)}, so the last columns were left "
        "blank there. If other cells were lost, values are in the wrong columns: correct the file."
    )


@note(Severity.INFO)
def remarks_skipped(*, first_lines: tuple[int, ...], n_lines: int, text: str) -> str:
    return f"Skipped the remark on {lines(first_lines, n_lines)}, starting with {listed([text])}."


@note(Severity.WARNING, remedies.keep_remarks)
def remark_rows_skipped(*, n_rows: int, examples: Texts, n_values: int) -> str:
    return (
        f"Skipped {counted(n_rows, 'row')} with nothing but a remark: "
        f"{listed(examples, total=n_values)}."
    )


@note(Severity.INFO)
def subtotals_skipped(*, n_rows: int, examples: Texts, n_values: int) -> str:
    return f"Skipped {counted(n_rows, 'row')} of subtotals: {listed(examples, total=n_values)}."


@note(Severity.WARNING, remedies.keep_subtotals)
def total_rows_skipped(*, n_rows: int, examples: Texts, n_values: int) -> str:
    return (
        f"Skipped {counted(n_rows, 'row')} labelled {listed(examples, total=n_values)}, "
        "where the rows above are added up."
    )


@note(Severity.WARNING)
def subtotals_kept(*, examples: Texts, n_values: int) -> str:
    return (
        f"Rows labelled {listed(examples, total=n_values)} were kept, since they do not add up "
        "the rows beside them. If they are not data, remove them from the file."
    )


@note(Severity.WARNING, remedies.skip_hidden_rows)
def hidden_rows_read(*, n_rows: int) -> str:
    return f"The table includes {counted(n_rows, 'row')} that the sheet hides or filters out."


@note(Severity.INFO)
def hidden_rows_skipped(*, n_rows: int) -> str:
    return f"Skipped {counted(n_rows, 'row')} that the sheet hides or filters out."


@note(Severity.INFO)
def empty_rows_skipped(*, n_rows: int) -> str:
    return f"Skipped {counted(n_rows, 'empty row')}."


@note(Severity.INFO)
def repeated_headers_skipped(*, n_rows: int) -> str:
    return f"Skipped {counted(n_rows, 'row')} repeating the column names."


@note(Severity.INFO)
def footer_skipped(*, n_rows: int, text: str) -> str:
    return f"Skipped {counted(n_rows, 'row')} under the table, starting with {listed([text])}."


@note(Severity.INFO)
def unnamed_column_named(*, position: int, name: str) -> str:
    return f"Column {position} has no name, so it is called {name!r}."


@note(Severity.INFO)
def duplicate_column_renamed(*, position: int, name: str) -> str:
    return f"Column {position} repeats a name, so it is called {name!r}."


# Blanks


@note(Severity.INFO)
def markers_read_as_blank(*, columns: Texts, markers: Texts) -> str:
    if len(markers) == 1:
        return f"In {listed(columns, 5)}, {listed(markers)} was read as blank."
    return f"In {listed(columns, 5)}, {listed(markers, 5)} were read as blank."


@note(Severity.WARNING)
def non_numbers_blanked(*, columns: Texts, n_cells: int, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, {counted(n_cells, 'cell')} held no number and became blank: "
        f"{listed(examples, total=n_values)}."
    )


@note(Severity.WARNING)
def non_dates_blanked(*, columns: Texts, n_cells: int, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, {counted(n_cells, 'cell')} held no date and became blank: "
        f"{listed(examples, total=n_values)}."
    )


@note(Severity.WARNING)
def non_times_blanked(*, columns: Texts, n_cells: int, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, {counted(n_cells, 'cell')} held no time of day and became "
        f"blank: {listed(examples, total=n_values)}."
    )


# Numbers


@note(Severity.INFO)
def decimal_comma(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, the comma is the decimal mark."


@note(Severity.INFO)
def both_decimal_marks(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, both the point and the comma serve as the decimal mark."


@note(Severity.WARNING, remedies.other_decimal_mark)
def ambiguous_number(*, columns: Texts, text: str, taken: float, other: float, decimal: str) -> str:
    return (
        f"In {listed(columns, 5)}, {text!r} was read as {taken:g}, not {other:g}, with "
        f"{decimal!r} as the decimal mark. If that is wrong, choose the other mark."
    )


@note(Severity.INFO)
def percentages_read(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, the numbers are percentages: 6% counts as 6."


@note(Severity.INFO)
def units_dropped(*, columns: Texts, units: Texts) -> str:
    return (
        f"In {listed(columns, 5)}, the sign {listed(units)} was dropped and the number kept as "
        "written."
    )


@note(Severity.INFO)
def flags_dropped(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, letters that flag a value were dropped, and the numbers kept."


@note(Severity.INFO)
def durations_in_seconds(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, durations were read as numbers of seconds."


@note(Severity.WARNING, remedies.as_dates)
def numbers_may_be_dates(*, columns: Texts) -> str:
    return (
        f"In {listed(columns, 5)}, what may be dates were kept as numbers. "
        "If that is wrong, read them as dates."
    )


@note(Severity.WARNING, remedies.as_categories)
def numbers_may_be_postcodes(*, columns: Texts) -> str:
    return (
        f"In {listed(columns, 5)}, what may be postcodes were kept as numbers, so a tree would "
        "cut them by size. If that is wrong, read them as categories."
    )


# Dates


@note(Severity.INFO)
def date_order_found(*, columns: Texts, day_first: bool) -> str:
    return f"In {listed(columns, 5)}, dates have the {'day' if day_first else 'month'} first."


@note(Severity.WARNING, remedies.other_date_order)
def ambiguous_date(*, columns: Texts, text: str, taken: date, other: date, day_first: bool) -> str:
    reading = (
        f"In {listed(columns, 5)}, {text!r} was read as {taken.day} {taken:%B}, not {other.day} "
        f"{other:%B}."
    )
    if day_first:
        return f"{reading} If that is wrong, read the month first."
    return f"{reading} If that is wrong, read the day first."


@note(Severity.WARNING, remedies.as_dates)
def months_or_days(*, columns: Texts, text: str) -> str:
    return (
        f"In {listed(columns, 5)}, the number in {text!r} may be a year or a day, so the values "
        "were kept as categories. If it is a year, read them as dates."
    )


@note(Severity.INFO)
def times_of_day_read(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, the values were read as times of day."


@note(Severity.INFO)
def day_counts_read(*, columns: Texts) -> str:
    return (
        f"In {listed(columns, 5)}, five-digit numbers were read as a spreadsheet's count of days."
    )


@note(Severity.INFO)
def two_digit_years(*, columns: Texts, first_year: int) -> str:
    span = f"{first_year} to {first_year + 99}"
    return f"In {listed(columns, 5)}, two-digit years were read as {span}."


@note(Severity.WARNING, remedies.other_century)
def ambiguous_century(*, columns: Texts, text: str, taken: int) -> str:
    other = taken + 100 if taken < 2000 else taken - 100
    return (
        f"In {listed(columns, 5)}, the year of {text!r} was read as {taken}. It could be {other}."
    )


@note(Severity.INFO)
def zones_converted(*, columns: Texts, utc_offset: int) -> str:
    return (
        f"In {listed(columns, 5)}, times in other zones were converted to {zone_name(utc_offset)}."
    )


# Categories


@note(Severity.INFO)
def numbers_among_texts(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, numbers are mixed with texts "
        f"({listed(examples, total=n_values)}), so the values were kept as categories."
    )


@note(Severity.WARNING, remedies.rest_as_numbers)
def not_all_numbers(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, not every value is a number "
        f"({listed(examples, total=n_values)}), so the values were kept as categories."
    )


@note(Severity.WARNING, remedies.rest_as_dates)
def not_all_dates(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, not every value is a date of the same form "
        f"({listed(examples, total=n_values)}), so the values were kept as categories."
    )


@note(Severity.WARNING, remedies.rest_as_times)
def not_all_times(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, not every value is a time of day "
        f"({listed(examples, total=n_values)}), so the values were kept as categories."
    )


@note(Severity.WARNING, remedies.codes_as_numbers)
def digits_are_codes(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, the digits look like codes ({listed(examples, 1, n_values)}), "
        "so the values were kept as categories."
    )


@note(Severity.WARNING)
def mixed_units(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In {listed(columns, 5)}, the numbers are in different units "
        f"({listed(examples, total=n_values)}), so the values were kept as categories."
    )


@note(Severity.INFO)
def spellings_merged(
    *, columns: Texts, examples: tuple[tuple[str, str], ...], n_values: int
) -> str:
    pairs = ", ".join(f"{listed([text])} into {listed([level])}" for text, level in examples)
    if n_more := n_values - len(examples):
        return f"In {listed(columns, 5)}, spellings were merged: {pairs} and {n_more:,} more."
    return f"In {listed(columns, 5)}, spellings were merged: {pairs}."


@note(Severity.WARNING, remedies.merge_every_spelling)
def spellings_kept_apart(*, columns: Texts, examples: tuple[Texts, ...], n_values: int) -> str:
    groups = "; ".join(listed(texts) for texts in examples)
    more = f"; and {n_values - len(examples):,} more" if n_values > len(examples) else ""
    return (
        f"In {listed(columns, 5)}, categories that differ only in their capitals were kept apart: "
        f"{groups}{more}. If they mean the same, merge them."
    )


@note(Severity.INFO)
def spaces_trimmed(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, spaces around the text were removed."


@note(Severity.INFO)
def multiline_cells(*, columns: Texts) -> str:
    return f"In {listed(columns, 5)}, some cells run over several lines."


# Rows to predict


@note(Severity.WARNING)
def durations_unlike_training(*, columns: Texts) -> str:
    return (
        f"The file has durations in {listed(columns, 5)}, but the model learnt from plain numbers, "
        "whose unit it does not know. Write them as numbers in that unit, or train it again."
    )


@note(Severity.WARNING)
def zones_unlike_training(*, columns: Texts) -> str:
    return (
        f"The model has no time zone for {listed(columns, 5)}, so times with one were converted "
        "to UTC. If it learnt from local times, write them without their zone."
    )


@note(Severity.WARNING)
def hours_or_minutes(*, columns: Texts, text: str) -> str:
    return (
        f"In {listed(columns, 5)}, the duration {text!r} may start with hours or with minutes. "
        "Write hours, minutes and seconds, as in 1:30:00."
    )


@note(Severity.INFO)
def column_matched(*, name: str, trained_name: str) -> str:
    return f"Column {name!r} was taken for {trained_name!r}."


@note(Severity.WARNING)
def percentages_for_plain_numbers(*, columns: Texts, as_fractions: bool) -> str:
    size, number = ("up to 1", 0.06) if as_fractions else ("above 1", 6)
    return (
        f"The file has percentages in {listed(columns, 5)}. The model learnt from plain numbers, "
        f"mostly {size}, so 6% counts as {number}."
    )


@note(Severity.WARNING)
def percentages_unlike_training(*, columns: Texts) -> str:
    return (
        f"The file has percentages in {listed(columns, 5)}, but the model learnt from plain "
        "numbers, and their size does not tell whether 6% is 6 or 0.06. Write them as plain "
        "numbers, as the training file had them."
    )


@note(Severity.WARNING)
def fractions_or_percentages(*, columns: Texts) -> str:
    return (
        f"The model learnt {listed(columns, 5)} as percentages, but the file has plain numbers up "
        "to 1, so 0.06 may be 6% or 0.06%. Write them with their percent sign."
    )


@note(Severity.INFO)
def levels_matched(*, columns: Texts, examples: tuple[tuple[str, str], ...]) -> str:
    pairs = ", ".join(f"{text!r} as {level!r}" for text, level in examples)
    return f"In {listed(columns, 5)}, read {pairs}."


# Kinds and orders that the user chose


@note(Severity.WARNING)
def override_without_column(*, columns: Texts) -> str:
    return f"The kind or order chosen for {listed(columns, 5)} was set aside: no such column."


@note(Severity.WARNING)
def override_of_unknown_kind(*, columns: Texts, kind: str) -> str:
    return f"The kind chosen for {listed(columns, 5)} was set aside: there is no kind {kind!r}."


@note(Severity.WARNING)
def order_set_aside(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"The order chosen for {listed(columns, 5)} was set aside, because it leaves out "
        f"{listed(examples, total=n_values)}."
    )


@note(Severity.INFO)
def order_extended(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In the order of {listed(columns, 5)}, each new spelling was placed beside the level "
        f"that it resembles: {listed(examples, total=n_values)}."
    )
