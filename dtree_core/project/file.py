"""Write and read the project file, a zip of parts that `docs/project-files.md` describes."""

import io
import zipfile

from dtree_core.errors import DataError
from dtree_core.io.read.formats.archives import ZIP, ZIP_DAMAGE
from dtree_core.project.packing import pack
from dtree_core.project.parts import CONTENTS, check_sizes, require
from dtree_core.project.project import Project
from dtree_core.project.records import FORMAT
from dtree_core.project.unpacking import IsExample, unpack

SUFFIX = ".dtree"

#: Where a zip has the name of its first part.
_FIRST_NAME = 30


def to_file(project: Project) -> bytes:
    """Return the file's bytes, always the same for one project. Raises `DataError` like `pack`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, raw in pack(project).items():
            entry = zipfile.ZipInfo(name)  # Dated 1980, and not by the clock.
            entry.create_system, entry.external_attr = 3, 0o644 << 16  # Unix, even on Windows.
            archive.writestr(entry, raw, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def from_file(raw: bytes, is_example: IsExample | None = None) -> Project:
    """Return the file's current project, as `unpack` does."""
    return unpack(parts_of(raw), is_example)


def parts_of(raw: bytes) -> dict[str, bytes]:
    """Return a project file's parts, unzipped with their sizes checked. Raises `DataError`."""
    if not is_project_file(raw):
        raise DataError(FORMAT.foreign)
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
            check_sizes({name: entry.file_size for name, entry in entries.items()})
            return {name: _unpacked(archive, entry) for name, entry in entries.items()}
    except DataError:
        raise
    except ZIP_DAMAGE as error:
        raise DataError(
            "The project file is damaged, or was not copied whole. Open another copy."
        ) from error


def is_project_file(raw: bytes) -> bool:
    """Return whether these bytes are meant as a project file, even if they are cut short."""
    if not raw.startswith(ZIP):
        return False
    if raw.startswith(CONTENTS.encode(), _FIRST_NAME):
        return True
    try:
        return CONTENTS in zipfile.ZipFile(io.BytesIO(raw)).namelist()
    except ZIP_DAMAGE:
        return False


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Return an entry's bytes, up to its stated size. Only two zip methods can promise that."""
    is_bounded = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    require(is_bounded, "It is compressed in an unknown way.")
    with archive.open(entry) as part:
        return part.read(entry.file_size)
