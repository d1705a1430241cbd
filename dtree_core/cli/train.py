"""Train the dashboard's default model on a table: `dtree-lab train`."""

import argparse
import shlex
from collections.abc import Collection
from difflib import get_close_matches
from itertools import combinations
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from dtree_core.cli.console import say, source_of, warn, warn_with_remedy
from dtree_core.data.notes import likely_missing_codes
from dtree_core.data.prepare.preparation import Preparation, StepError
from dtree_core.errors import DataError
from dtree_core.io.files import write_file
from dtree_core.io.read.formats.detection import sheet_guesses
from dtree_core.model_selection.experiment import ROLES, Problem, SafeguardKind
from dtree_core.model_selection.safeguards import safeguard_note
from dtree_core.models.wording import size_text
from dtree_core.prepare_steps import AddColumn, KeepRows, PrepareStep
from dtree_core.project.file import to_file
from dtree_core.project.preparing import check_steps, prepared, steps_to_blank
from dtree_core.project.problems import (
    check_problem,
    plain_problem,
    with_features,
    with_role,
    with_safeguards,
)
from dtree_core.project.project import Project
from dtree_core.project.suspect_values import codes_in_use, open_warnings
from dtree_core.project.tables import LoadedTable, load
from dtree_core.text.lists import listed
from dtree_core.text.phrases import counted, joined
from dtree_core.trust.verdict import verdict_of

_REPEATED = {
    "add": ("'NAME=FORMULA'", "add a column"),
    "keep": ("FORMULA", "learn only from the rows that meet this"),
    "blank": ("COLUMN=VALUE", "treat this value as a blank"),
    "without": ("COLUMN", "do not learn from this column"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="what to predict")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PROJECT")
    for name, (metavar, meaning) in _REPEATED.items():
        about = f"{meaning}; repeatable"
        parser.add_argument(f"--{name}", action="append", default=[], metavar=metavar, help=about)
    for role in ROLES:
        parser.add_argument(f"--{role}", metavar="COLUMN", help=f"the {role} column")
    parser.add_argument(
        "--no-auto",
        action="append",
        default=[],
        choices=get_args(SafeguardKind),
        help="do not take this safeguard unasked; repeatable",
    )
    parser.add_argument("--positive", metavar="CLASS", help="the class of interest")


def run(given: argparse.Namespace) -> None:
    _check_roles(given)
    raw = load(source_of(given.file))
    said = sheet_guesses(raw.table.reading_notes)
    try:
        steps = _steps(raw, given)
        try:
            said += check_steps(raw, steps)
            loaded = prepared(raw, steps)
        except StepError as error:
            raise _refusal(steps, error) from error
        project = Project.start(loaded, _problem(loaded, given)).with_model()
    except DataError as error:  # Another sheet, or a value in no row, may be the cause.
        raise DataError(" ".join(map(str, [error, *said]))) from error
    fit, frame = project.fit, loaded.table.frame
    assert fit
    verdict = verdict_of(fit, project.score)
    write_file(given.output, to_file(project))
    warn([*open_warnings(loaded, project.problem), *said, *verdict.findings])
    _warn_of_codes(loaded, project.problem)
    dropped = {"no target": fit.experiment.n_dropped}
    dropped[f"no {'exposure' if given.exposure else 'weight'}"] = fit.experiment.n_weightless
    n_rows = len(frame) - sum(dropped.values())
    title = fit.recipe.title_of(fit.model)
    say(f"{title}, with {size_text(fit.model)}, from {counted(n_rows, 'row')}.")
    for reason in filter(dropped.get, dropped):
        say(f"Dropped for having {reason}: {counted(dropped[reason], 'row')}.")
    for each in project.problem.safeguards:
        doubt = "" if each.is_sure else f" That assumes {each.column} is when each row happened."
        say(f"{safeguard_note(frame, project.problem, each)}{doubt} Undo: --no-auto {each.kind}")
    for reason, names in _left_out(loaded, project.problem, given.without).items():
        say(f"Left out: {joined(names, 'and', most=12)}. {reason}")
    say(" ".join(map(str, [verdict.headline, *verdict.scores])))


def _warn_of_codes(loaded: LoadedTable, problem: Problem) -> None:
    if not (codes := codes_in_use(loaded, problem)):
        return
    steps = steps_to_blank(codes)
    pairs = [(name, value) for step in steps for name in step.columns for value in step.values]
    values = tuple(dict.fromkeys(value for _, value in pairs))
    options = " ".join(f"--blank {shlex.quote('='.join(pair))}" for pair in pairs)
    warn_with_remedy(likely_missing_codes(codes=values, columns=tuple(codes)), options)


def _left_out(loaded: LoadedTable, problem: Problem, unwanted: list[str]) -> dict[str, list[str]]:
    """Return the columns that were left out unasked, by reason. A safeguard has said its own."""
    known = {problem.target, *problem.features, *problem.roles.values(), *unwanted}
    known.update(name for each in problem.safeguards for name in each.left_out)
    by_reason: dict[str, list[str]] = {}
    for name, column in loaded.columns.items():
        if name not in known:
            reason = column.left_out or "Using it would give the target away."
            by_reason.setdefault(str(reason), []).append(name)
    return by_reason


def _check_roles(given: argparse.Namespace) -> None:
    """Refuse roles that exclude each other. On a page, the later would replace the earlier."""
    if given.weight is not None and given.exposure is not None:
        raise DataError("An exposure weights the rows, so give --weight or --exposure, not both.")
    for one, other in combinations(("target", *ROLES), 2):
        if (name := getattr(given, one)) is not None and name == getattr(given, other):
            raise DataError(
                f"--{one} and --{other} both name {name[:80]!r}, and a column can have only one "
                "role. Leave one out, or name another column."
            )


def _steps(raw: LoadedTable, given: argparse.Namespace) -> list[PrepareStep]:
    """Blank each column before anything is made from it, whatever the order of the options."""
    added = [AddColumn(*_pair("--add", text, ())) for text in given.add]
    names = [*raw.columns, *(step.name for step in added)]
    blanks: dict[str, list[str]] = {}
    for text in given.blank:
        name, value = _pair("--blank", text, names)
        blanks.setdefault(_column(name, names), []).append(value)
    steps: list[PrepareStep] = []

    def blank(columns: Collection[str]) -> None:
        for name in filter(blanks.__contains__, columns):
            so_far = Preparation(raw.preparation.raw.values(), steps)
            steps.append(so_far.blank_step([name], blanks[name]))

    try:
        blank(raw.columns)
        for step in added:
            steps.append(step)
            blank([step.name])
    except StepError as error:
        raise _refusal(steps, error) from error
    return [*steps, *map(KeepRows, given.keep)]


def _refusal(steps: list[PrepareStep], error: StepError) -> DataError:
    return DataError(f"{steps[error.position].title}. {error}")


def _pair(option: str, text: str, names: Collection[str]) -> tuple[str, str]:
    """Split `NAME=VALUE`, where a known name may itself hold an equals sign."""
    if "=" not in text:
        raise DataError(f"{option} takes {_REPEATED[option[2:]][0]}, and {text[:80]!r} has no =.")
    name = next((each for each in names if text.startswith(f"{each}=")), text.split("=")[0])
    return name.strip(), text[len(name) + 1 :].strip()


def _column(name: str, names: Collection[str]) -> str:
    if name in names:
        return name
    near = get_close_matches(name, list(names), 1)
    hint = f"Did you mean {near[0]!r}?" if near else f"It has {listed(names, 8)}."
    raise DataError(f"The table has no column {name[:80]!r}. {hint}")


def _problem(loaded: LoadedTable, given: argparse.Namespace) -> Problem:
    problem = plain_problem(loaded, _column(given.target, loaded.columns))
    for role in ROLES:
        if (name := getattr(given, role)) is not None:
            problem = with_role(loaded, problem, role, _column(name, loaded.columns))
    unwanted = {_column(name, loaded.columns) for name in given.without}
    problem = with_features(loaded, problem, set(problem.features) - unwanted)
    check_problem(loaded, problem)
    problem = with_safeguards(loaded, replace(problem, declined=tuple(given.no_auto)))
    classes = loaded.target(problem).shares
    if given.positive is not None and given.positive not in classes:
        known = f"Choose among {listed(classes, 8)}." if classes else "It is a number."
        raise DataError(f"{given.positive[:80]!r} is not a class of {given.target!r}. {known}")
    return replace(problem, positive=given.positive)
