"""The table inside a gzip or zip file, unpacked in memory and never past the limit.

Hidden files, `__MACOSX` and documents such as a README are skipped. Passwords, zip methods other
than Deflate, and an archive inside an archive are refused.
"""

import copy
import io
import re
import zipfile
import zlib
from dataclasses import dataclass

import pyarrow as pa

from dtree_core.errors import DataError
from dtree_core.io.read import limits
from dtree_core.text.lists import listed

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
#: What `zipfile` raises on a damaged file.
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError)

_EMPTY_ZIP = b"PK\x05\x06"
_DAMAGED = "The zip file or workbook is damaged or cut short. Download it or save it again."
#: Workbooks and other office documents are zip files too.
_DOCUMENT_PARTS = frozenset(
    ("[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml", "Index/Document.iwa")
)
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)", re.I)
_NO_TABLE = re.compile(
    r"(^|/)(read.?me|lisez.?moi|licen[cs]e|copying|index)(\.txt)?$|\.(md|names|pdf|docx?|odt|rtf"
    r"|pptx?|html?|xml|json|ya?ml|png|jpe?g|gif|svg|py|ipynb|r|rds|rdata|do|sps|sas|sas7bcat|sql"
    r"|log|zip|gz|7z|rar|tar)$",
    re.I,
)


@dataclass(frozen=True)
class Unpacked:
    raw: bytes
    #: The sheet to read, if `raw` is a workbook.
    sheet: str | None
    #: The zip file's tables, where it has several, and the one that `raw` is.
    members: tuple[str, ...] = ()
    member: str = ""


def unpacked(raw: bytes, choice: str | None) -> Unpacked:
    """The file inside, or the file itself if it is no archive.

    `choice` is the `sheet` option: a sheet, a member of the zip file, or `member/sheet`.
    """
    if raw.startswith(GZIP):
        inner = Unpacked(_gunzipped(raw), choice)
    elif archive := _archive(raw):
        inner = _chosen_member(archive, choice)
    else:
        return Unpacked(raw, choice)
    if inner.raw.startswith(GZIP) or _archive(inner.raw):
        raise DataError("The archive holds another archive. Unpack it, and choose the table.")
    if not inner.raw or inner.raw.isspace():
        raise DataError("The file in the archive is empty. Choose one that holds a table.")
    return inner


def member_names(raw: bytes) -> tuple[str, ...]:
    """Nothing, unless it is a zip file that opens and has several tables."""
    try:
        names = tuple(_tables(archive)) if (archive := _archive(raw)) else ()
    except DataError:
        return ()
    return names if len(names) > 1 else ()


def part_of(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """One entry's bytes. No more is unpacked than it states, and it may not hold more."""
    limits.UNPACKED.check(entry.file_size / limits.MEGABYTE)
    if entry.flag_bits & 1:
        raise DataError("The zip file has a password. Unpack it, and choose the table.")
    # `zipfile` unpacks the other methods without a bound, if at all.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError(
            "The zip file is compressed by a method other than Deflate. "
            "Unpack it, and choose the table."
        )
    longer = copy.copy(entry)
    longer.file_size += 1
    try:
        with archive.open(longer) as file:
            content = file.read(longer.file_size)
    except ZIP_DAMAGE as error:
        raise DataError(_DAMAGED) from error
    if len(content) != entry.file_size:
        raise DataError(_DAMAGED)
    return content


def _gunzipped(raw: bytes) -> bytes:
    content = io.BytesIO()
    try:
        with pa.input_stream(pa.py_buffer(raw), compression="gzip") as stream:
            while content.write(stream.read(limits.MEGABYTE)):
                limits.UNPACKED.check(content.tell() / limits.MEGABYTE)
    except OSError as error:
        raise DataError("The gzip file is damaged or cut short. Download it again.") from error
    return content.getvalue()


def _archive(raw: bytes) -> zipfile.ZipFile | None:
    if not raw.startswith((ZIP, _EMPTY_ZIP)):
        return None
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
    except ZIP_DAMAGE as error:
        raise DataError(_DAMAGED) from error
    return archive if _DOCUMENT_PARTS.isdisjoint(archive.namelist()) else None


def _tables(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The entries that may be tables. A lone file is one whatever its name."""
    files = {
        entry.filename: entry
        for entry in archive.infolist()
        if entry.file_size and not _CLUTTER.search(entry.filename)
    }
    if not files:
        raise DataError("The zip file is empty. Choose one that holds a table.")
    tables = {name: entry for name, entry in files.items() if not _NO_TABLE.search(name)}
    if not tables and len(files) > 1:
        raise DataError(
            f"The zip file holds {listed(files)}, and no table that can be read as it is. "
            "Unpack it, and save the table as CSV."
        )
    return tables or files


def _chosen_member(archive: zipfile.ZipFile, choice: str | None) -> Unpacked:
    tables = _tables(archive)
    member, sheet = max(tables, key=lambda name: tables[name].file_size), choice
    if choice in tables:
        member, sheet = choice, None
    elif choice is not None and choice.rpartition("/")[0] in tables:
        member, _, sheet = choice.rpartition("/")
    elif choice is not None and len(tables) > 1:
        raise DataError(f"The zip file has no table {choice!r}. Choose among {listed(tables, 10)}.")
    content = part_of(archive, tables[member])
    if len(tables) == 1:
        return Unpacked(content, sheet)
    return Unpacked(content, sheet, tuple(tables), member)
