import io

from dtree_core.data.reading import read_table


def read(content, **options):
    raw = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(raw), **options)


def cells(table):
    """{name: values}, with None for a blank."""
    frame = table.frame.astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


def column(*texts, separator="|", **options):
    """One column's values, and the notes about it."""
    lines = [f"row{separator}x", *(f"r{i}{separator}{text}" for i, text in enumerate(texts))]
    table = read("\n".join(lines), separator=separator, header_line=1, **options)
    return cells(table)["x"], " ".join(table.notes)
