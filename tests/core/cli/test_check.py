"""`dtree-lab check`, as a scheduler runs it."""

import json
from pathlib import Path

import pytest

from dtree_core import cli, load_model
from tests.core.scoring.later_files import customers

LATER = customers(2000, 1)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    customers(4000, 0).to_csv(folder / "then.csv", index=False)
    path = str(folder / "churn.dtree")
    assert cli.main(["train", str(folder / "then.csv"), "--target", "left", "-o", path]) == 0
    return path


@pytest.fixture
def check(project, tmp_path, capsys):
    def run(frame, *options):
        frame.to_csv(tmp_path / "now.csv", index=False)
        capsys.readouterr()
        status = cli.main(["check", project, str(tmp_path / "now.csv"), *options])
        return status, *capsys.readouterr()

    return run


def test_the_object_has_the_verdict_the_segments_and_the_groups(check, project):
    later = LATER.assign(region=["North", "South"] * 1000)
    status, out, _ = check(later, "--json", "--by", "region")
    found, is_right = json.loads(out), load_model(project).predict(later) == later["left"]
    assert (status, found["verdict"], found["shifted"]) == (0, "holds", [])
    assert found["now"] == pytest.approx(is_right.mean())
    assert sum(each["rows"] for each in found["segments"]) == 2000
    assert [(each["group"], each["rows"], each["score"]) for each in found["groups"]] == [
        (name, 1000, pytest.approx(rate))
        for name, rate in is_right.groupby(later["region"]).mean().items()
    ]


def test_only_worse_exits_with_1(check):
    cents = LATER.assign(pay=LATER["pay"] * 100)
    status, out, errors = check(cents, "--by", "plan")
    assert status == 1 and "pay" in out and "basic: " in out and "pay" in errors
    for frame, shifted in [(cents.drop(columns="left"), ["pay"]), (customers(4000, 0), [])]:
        status, out, _ = check(frame, "--json", "--by", "plan")
        found = json.loads(out, parse_constant=pytest.fail)
        assert (status, found["verdict"], found["now"]) == (0, "unknown", None)
        assert (found["shifted"], found["groups"]) == (shifted, [])


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [(LATER.drop(columns="pay"), (), "lacks 'pay'"), (LATER, ("--by", "sex"), "no column 'sex'")],
)
def test_bad_input_names_its_cause_and_changes_nothing(
    check, project, capsys, frame, options, cause
):
    before = Path(project).read_bytes()
    with pytest.raises(SystemExit, match="2"):
        check(frame, *options)
    out, errors = capsys.readouterr()
    assert not out and cause in errors and Path(project).read_bytes() == before
