"""One table in every kind of file, and every way to get a model's answers for it."""

import csv
import io
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pyreadstat
import xlsxwriter

import dtree_core as dt
from dtree_core.models.saved import exported_json, from_json
from dtree_core.scoring.batch import score_file


class Percent(float):
    """A percentage by its shown number: 6 for 6%."""


def as_text(cell, european):
    if isinstance(cell, bool):
        return (("FALSE", "TRUE"), ("FAUX", "VRAI"))[european][cell]
    if isinstance(cell, timedelta):
        return f"{cell // timedelta(hours=1)}:{cell.seconds // 60 % 60:02}:{cell.seconds % 60:02}"
    if isinstance(cell, date):
        return f"{cell:%d/%m/%Y}" if european else cell.isoformat()
    if isinstance(cell, float):
        return f"{cell:g}".replace(".", ".,"[european]) + "%" * isinstance(cell, Percent)
    return cell


def as_csv(columns, european=False):
    writer = csv.writer(file := io.StringIO(), delimiter=",;"[european])
    writer.writerow(columns)
    for row in zip(*columns.values(), strict=True):
        writer.writerow(as_text(cell, european) for cell in row)
    return file.getvalue().encode()


def as_xlsx(columns, percent_format="0.0%"):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        percent, day = (book.add_format({"num_format": f}) for f in (percent_format, "yyyy-mm-dd"))
        for place, (name, cells) in enumerate(columns.items()):
            for row, cell in enumerate([name, *cells]):
                if isinstance(cell, Percent):
                    sheet.write(row, place, float(f"{cell}e-2"), percent)
                elif isinstance(cell, timedelta):
                    sheet.write(row, place, cell, book.add_format({"num_format": "[h]:mm:ss"}))
                else:
                    sheet.write(row, place, cell, day if isinstance(cell, date) else None)
    return file.getvalue()


def as_parquet(columns):
    frame = pd.DataFrame(columns)
    return frame.astype(dict.fromkeys(frame.select_dtypes("float"), "float32")).to_parquet()


def as_spss(columns):
    truths = [name for name, cells in columns.items() if isinstance(cells[0], bool)]
    labels = {name: {0: "False", 1: "True"} for name in truths}
    with tempfile.TemporaryDirectory() as folder:
        frame, path = pd.DataFrame(columns), Path(folder, "table.sav")
        frame = frame.astype(dict.fromkeys(truths, float))
        pyreadstat.write_sav(frame, path, variable_value_labels=labels)
        return path.read_bytes()


WRITERS = {
    "csv": as_csv,
    "european csv": lambda columns: as_csv(columns, european=True),
    "xlsx": as_xlsx,
    "parquet": as_parquet,
    "spss": as_spss,
}


def read(raw, **options):
    return dt.read_table(io.BytesIO(raw), **options).frame


def exported(model):
    exec(dt.to_python(model), namespace := {})
    return namespace["predict"]


def answers_by_route(model, raw):
    saved, predict = from_json(exported_json(model)), exported(model)
    typed = read(raw, like=model)
    return {
        "score_file": score_file(model, raw, {}).batch.added["prediction"].tolist(),
        "like": model.predict(typed).tolist(),
        "without like": model.predict(read(raw)).tolist(),
        "saved": saved.predict(read(raw, like=saved)).tolist(),
        "python": [predict(row) for row in typed.to_dict("records")],
    }
