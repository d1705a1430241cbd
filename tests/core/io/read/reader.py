import io
import zipfile
from pathlib import Path

from dtree_core.io.read import read_table


def read(content, **options):
    raw = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(raw), **options)


def cells(table):
    """{name: values}, with None for a blank."""
    frame = table.frame.astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


def noted(notes):
    """{code: values}. Each sentence is written too, so that a note that cannot be shown fails."""
    assert all(str(note).endswith(".") for note in notes)
    return {note.code: note.values for note in notes}


def column(*texts, separator="|", **options):
    """One column's values, and the notes about it."""
    lines = [f"row{separator}x", *(f"r{i}{separator}{text}" for i, text in enumerate(texts))]
    table = read("\n".join(lines), separator=separator, header_line=1, **options)
    return cells(table)["x"], noted(table.reading_notes)


FILES = Path(__file__).parent / "files"


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_part(raw, name, change):
    """A workbook in which one part is changed or added."""
    source = zipfile.ZipFile(io.BytesIO(raw))
    parts = {part: source.read(part) for part in source.namelist()}
    return zipped(parts | {name: change(parts.get(name))})


def ods_with_far_cell(cell=b'<table:table-cell office:value-type="float" office:value="1"/>'):
    """As LibreOffice writes it: a million empty rows, and a thousand empty cells, by count."""
    gap = b'<table:table-cell table:number-columns-repeated="1000"/>'
    rows = (
        b'<table:table-row table:number-rows-repeated="1000000">%b</table:table-row>'
        b"<table:table-row>%b%b</table:table-row></table:table>" % (gap, gap, cell)
    )
    raw = (FILES / "people.ods").read_bytes()
    return with_part(raw, "content.xml", lambda xml: xml.replace(b"</table:table>", rows))
