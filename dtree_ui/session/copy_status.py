"""Record whether the browser keeps a copy of a project, and why not."""

from dataclasses import dataclass, field
from enum import StrEnum
from uuid import uuid4


class StorageFailure(StrEnum):
    """Why the browser does not keep a project."""

    TURNED_OFF = "turned_off"
    REMOVED = "removed"
    TOO_LARGE = "too_large"
    FULL = "full"
    REFUSED = "refused"


def new_id() -> str:
    return uuid4().hex


@dataclass
class CopyStatus:
    id: str = field(default_factory=new_id)
    #: The digest of the project file from which it was opened, if it was.
    origin: str = ""
    #: The copy's stamp when this session read it. Another tab may have changed it since.
    base: str = ""
    #: For an old copy that is stored again: when it was last used, in milliseconds since 1970.
    used: float | None = None
    #: Whether the browser has said that it has a copy.
    is_stored: bool = False
    failure: StorageFailure | None = None
    #: Whether the user has closed the warning about that failure.
    is_dismissed: bool = False
