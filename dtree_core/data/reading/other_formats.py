"""Naming the formats that are not read, so that such a file is not called damaged or binary."""

import io
import re
import zipfile

from dtree_core.data.reading.archives import ZIP
from dtree_core.errors import DataError

OLE = b"\xd0\xcf\x11\xe0"

_SAVE = "Save the table as CSV or as an Excel workbook."
_UNPACK = "Unpack it, or pack the table as .zip or .gz."
_EXPORT = "Export the table as CSV or Parquet."
_TEXT = rb"(?i)(?:\xef\xbb\xbf)?\s*"
#: How a file starts, what it is, and what to do.
_SIGNATURES = (
    (rb"%PDF-", "a PDF document", _SAVE),
    (rb"\{\\rtf", "an RTF document", _SAVE),
    (_TEXT + rb"<(!doctype html|html|table)", "an HTML page", _SAVE),
    (_TEXT + rb"<\?xml", "an XML document", _SAVE),
    (_TEXT + rb'(\[\s*)?\{\s*"|\s*\[\s*\[\s*["\d-]', "a JSON document", _EXPORT),
    (rb"\x89PNG", "a PNG image", _SAVE),
    (rb"\xff\xd8\xff", "a JPEG image", _SAVE),
    (rb"GIF8[79]a", "a GIF image", _SAVE),
    (rb"II\*\0|MM\0\*", "a TIFF image", _SAVE),
    (rb"RIFF....WEBP", "a WebP image", _SAVE),
    (rb"BM....\0\0\0\0", "a BMP image", _SAVE),
    (rb"\0...ftyp(hei[cx]|mif1|avif)", "a HEIC or AVIF image", _SAVE),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\0", "a DuckDB database", _EXPORT),
    (rb"\0\x01\0\0Standard (Jet|ACE) DB", "an Access database", _SAVE),
    (rb"X\n\0\0\0[\2\3]", "an R object (.rds)", _EXPORT),
    (rb"RD[XA][23]\n", "an R workspace (.RData)", _EXPORT),
    (rb"ARROW1\0|FEA1\0", "a Feather or Arrow table", _EXPORT),
    (rb"Obj\x01", "an Avro table", _EXPORT),
    (rb"\x80[\2-\5]", "a Python pickle", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB workspace", _EXPORT),
    (rb"\x89HDF", "an HDF5 store", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x63", "a SAS catalog of formats", "Choose the .sas7bdat file."),
    (rb"\*\*COMPRESSED\*\*", "a SAS CPORT library", "Save the table as .sas7bdat or .xpt."),
    (rb".{36}ENCRYPTEDSAV", "an SPSS file with a password", "Save a copy without one."),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"BZh\d1AY&SY", "a bzip2 archive", _UNPACK),
    (rb"\xfd7zXZ", "an xz archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard archive", _UNPACK),
    (rb".{257}ustar(\0|  \0)", "a tar archive", _UNPACK),
)
#: A part that only one kind of zipped document has.
_PARTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "xl/workbook.bin": "a workbook in Excel's binary form (.xlsb)",
    "Index/Document.iwa": "an Apple Numbers, Pages or Keynote document",
}
_OPEN_DOCUMENT = re.compile(rb"mimetypeapplication/vnd\.oasis\.opendocument\.(?!spreadsheet)")
#: The same, for the older Office files.
_STREAMS = {"WordDocument": "a Word document", "PowerPoint Document": "a PowerPoint presentation"}


def refuse_other_formats(raw: bytes) -> None:
    """`raw` has been through `unpacked`, so a zip file is a document that opens."""
    start = raw[:1000]
    known = ((name, remedy) for sign, name, remedy in _SIGNATURES if re.match(sign, start, re.S))
    name, remedy = next(known, None) or (_office_document(raw), _SAVE)
    if name:
        raise DataError(f"The file is {name}, a format that is not read here. {remedy}")


def _office_document(raw: bytes) -> str | None:
    if raw.startswith(ZIP):
        if _OPEN_DOCUMENT.search(raw, 0, 200):
            return "an OpenDocument text, drawing or presentation"
        parts = zipfile.ZipFile(io.BytesIO(raw)).namelist()
        return next((name for part, name in _PARTS.items() if part in parts), None)
    if raw.startswith(OLE) and not _has_stream(raw, "Workbook"):
        return next((name for stream, name in _STREAMS.items() if _has_stream(raw, stream)), None)
    return None


def _has_stream(raw: bytes, name: str) -> bool:
    return f"{name}\0".encode("utf-16-le") in raw
