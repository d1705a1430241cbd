"""Load each example with its default model, so that the first screen waits for no compiler.

`python -m dtree_ui.examples.trained` writes the files again. A test holds them equal to fresh
training.
"""

from functools import cache
from pathlib import Path

from dtree_core.project.file import SUFFIX, from_file, to_file
from dtree_core.project.project import Project
from dtree_ui.examples import EXAMPLES


def path_of(key: str) -> Path:
    """Return the path of the example's project file."""
    return EXAMPLES[key].path.with_suffix(SUFFIX)


@cache
def trained(key: str) -> Project:
    """Return the example's project with its default model. All visitors share this one value."""
    return from_file(path_of(key).read_bytes(), lambda source: True)


if __name__ == "__main__":
    for example in EXAMPLES.values():
        path_of(example.key).write_bytes(to_file(example.project().with_model()))
