"""pyproject.toml has the widest ranges that work, and requirements.txt the tested ones."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]
WIDEST = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
TESTED = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if line[0] != "#"]
MACHINES = [("linux", "x86_64"), ("win32", "AMD64"), ("darwin", "arm64"), ("darwin", "x86_64")]


def bounds(lines, system, machine):
    """By package: its first version, and the first that is too new."""
    found = {}
    for wanted in map(Requirement, lines):
        here = {"sys_platform": system, "platform_machine": machine}
        if not wanted.marker or wanted.marker.evaluate(here):
            ends = found.setdefault(wanted.name, {})
            ends |= {part.operator: Version(part.version) for part in wanted.specifier}
    assert all(ends.keys() - {"<"} == {">="} for ends in found.values())
    return found


@pytest.mark.parametrize("machine", MACHINES)
def test_the_tested_versions_lie_inside_the_widest(machine):
    widest, tested = bounds(WIDEST, *machine), bounds(TESTED, *machine)
    assert widest.keys() == tested.keys()
    for name, ends in tested.items():
        assert widest[name][">="] <= ends[">="] < ends["<"], name
        assert ends["<"] <= widest[name].get("<", ends["<"]), name
