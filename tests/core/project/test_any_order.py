"""Every action on a project, in any order."""

from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from dtree_core.errors import DataError
from dtree_core.model_selection.scores import SCORES
from dtree_core.models.saved import from_json, to_json
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, RenameColumn
from dtree_core.project import pinning, tables
from dtree_core.project import project as project_module
from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_core.project.packing import pack
from dtree_core.project.pinning import pin_model, rename_pin, unpin
from dtree_core.project.problems import with_features, with_target
from dtree_core.project.unpacking import unpack
from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import default_recipe
from dtree_core.recipes.steps import GrowAt, Merge, Prune, PruneAt, path_to
from dtree_core.schema import Task
from tests.core.project.projects import (
    ORDERED,
    added,
    changed,
    facts,
    made_target,
    next_month,
    replaced,
    reread,
    sharing,
    shop,
    split_by_hand,
    started,
    stepped,
    trained,
    with_steps,
)

#: Lower than the real ones, so that a short run meets them.
MOST_UNDOS, MOST_PINS = 6, 2

FILES = [shop(), shop(1), shop(2, 30), shop(3, colours=("red", "amber")), shop(4, age="years")]
OPTIONS = [
    {},
    ORDERED,
    ORDERED | {"merge_spellings": False},
    {"kinds": {"stars": "nominal", "joined": "text"}},
    {"header_line": 2},
    {"separator": ";"},
]
STEPS = [
    KeepRows("colour <> 'blue'"),
    BlankValues(("colour", "size"), ("green",)),
    AddColumn("per year", "spend / age"),
    MergeCategories("bought", ("yes",), "buyer"),
    MergeCategories("size", ("small", "medium"), "lesser"),
    RenameColumn("age", "Age"),
    RenameColumn("bought", "Sale"),
]
SETTINGS = [
    ("CART", {}),
    ("CART", {"max_depth": 3, "class_weight": "balanced"}),
    ("CART", {"criterion": "absolute_error", "max_leaf_nodes": 6}),
    ("C4.5", {"prune": False}),
    ("C5.0", {"rules": True}),
    ("C5.0", {"trials": 3, "winnow": True}),
    ("C5.0", {"costs": [[0, 3], [1, 0]]}),
    ("MARS", {"degree": 2}),
]
VALUES = {
    "cost_complexity": 0.01,
    "depth": 2,
    "leaves": 4,
    "leaf_size": 6,
    "reduced_error": 1,
    "error_based": 0.05,
    "confidence": 0.1,
    "terms": 2,
}
ONE_OF = st.sampled_from
done = Counter()


class AnyOrder(RuleBasedStateMachine):
    @initialize(target_=ONE_OF(["bought", "bought", "spend"]))
    def start(self, target_):
        self.project, self.rebuilt = started(target_), set()

    def act(self, name, action, *, is_step=True):
        before, parts = self.project, pack(self.project)
        with suppress(DataError):
            self.project = action(before)
        after = self.project
        assert pack(before) == parts
        done["refused or idle" if after is before else name] += 1
        if after is before:
            return
        if is_step:
            assert not after.can_redo
            assert facts(after.undo().snapshot) == facts(before.snapshot)
            assert facts(after.undo().redo().snapshot) == facts(after.snapshot)
        else:
            assert len(after.history) == len(before.history)

    def on_model(self, name, action, **options):
        self.act("default", lambda p: p.with_model(), is_step=False)
        if self.project.result:
            self.act(name, action, **options)

    def edit(self, name, node, step_at):
        def action(p):
            if not p.result.recipe.makes_tree:
                return stepped(p, PruneAt(()))
            return stepped(p, step_at(p, node % p.result.model.n_nodes))

        self.on_model(name, action)

    @rule(source=ONE_OF(FILES))
    def new_file(self, source):
        with suppress(DataError):
            if source != self.project.source:
                self.project = next_month(self.project, source)
                assert not self.project.can_undo
                done["file"] += 1

    @rule(source=ONE_OF(FILES), with_repeats=st.booleans())
    def add_rows(self, source, with_repeats):
        self.on_model("add rows", lambda p: added(p, source, with_repeats))

    @rule(source=ONE_OF(FILES))
    def replace_rows(self, source):
        with suppress(DataError):
            self.project = replaced(self.project, source)
            assert (self.project.can_undo, len(self.project.frozen_pins)) == (False, 1)
            assert [name for name in pack(self.project) if "tables" in name] == [
                f"tables/{source.digest}"
            ]
            done["replace rows"] += 1

    @rule(options=ONE_OF(OPTIONS))
    def reading_options(self, options):
        self.act("options", lambda p: reread(p, options))

    @rule(name=ONE_OF(["bought", "stars", "spend", "size", "joined"]))
    def choose_target(self, name):
        if name in self.project.loaded.columns:
            self.act(
                "target",
                lambda p: change_problem(p, p.loaded, with_target(p.loaded, p.problem, name)),
            )

    @rule(step=ONE_OF(STEPS))
    def add_step(self, step):
        self.act("prepare", lambda p: with_steps(p, *p.loaded.steps, step))

    @rule()
    def make_target(self):
        self.act("make target", lambda p: made_target(p, AddColumn("big", "spend > 7")))

    @rule(at=st.integers(0, 2))
    def remove_step(self, at):
        steps = self.project.loaded.steps
        self.act("unprepare", lambda p: with_steps(p, *steps[:at], *steps[at + 1 :]))

    @rule(task=ONE_OF(Task))
    def choose_task(self, task):
        self.act("task", lambda p: changed(p, task=task))

    @rule(name=ONE_OF(["age", "joined", "size", "colour"]))
    def tick_column(self, name):
        p = self.project
        problem = with_features(p.loaded, p.problem, set(p.problem.features) ^ {name})
        self.act("columns", lambda p: change_problem(p, p.loaded, problem))

    @rule(seed=ONE_OF([0, 7, -1]), share=ONE_OF([0.0, 0.25, 0.29]))
    def divide(self, seed, share):
        self.act("division", lambda p: changed(p, seed=seed, test_share=share))

    @rule(name=ONE_OF(list(ALGORITHMS)))
    def train_default(self, name):
        self.act(name, lambda p: p.train(default_recipe(p.experiment, name)))

    @rule(choice=ONE_OF(SETTINGS))
    def train_with_settings(self, choice):
        self.act("settings", lambda p: trained(p, choice[0], **choice[1]))

    @rule(method=ONE_OF(list(METHODS)))
    def prune(self, method):
        self.on_model(method, lambda p: stepped(p, Prune(method, VALUES[method])))

    @rule(method=ONE_OF(list(METHODS)))
    def train_and_prune(self, method):
        name = next(name for name, each in ALGORITHMS.items() if method in each.pruning)
        self.act(method, lambda p: trained(p, name, (Prune(method, VALUES[method]),)))

    @rule()
    def merge(self):
        self.on_model("merge", lambda p: stepped(p, Merge()))

    @rule(node=st.integers(0, 6))
    def cut(self, node):
        self.edit("cut", node, lambda p, at: PruneAt(path_to(p.result.model, at)))

    @rule(node=st.integers(0, 6))
    def grow(self, node):
        self.edit("grow", node, lambda p, at: GrowAt(path_to(p.result.model, at)))

    @rule(node=st.integers(0, 2), column=st.integers(0, 3))
    def split(self, node, column):
        names = self.project.problem.features
        self.edit("split", node, lambda p, at: split_by_hand(p, names[column % len(names)], at))

    @rule()
    def pin(self):
        self.on_model("pin", lambda p: pin_model(p, p.result.recipe), is_step=False)

    @rule(to=ONE_OF(["Mine", " Ours  too ", ""]))
    def rename(self, to):
        self.pin()
        for pin in self.project.pins[-1:]:
            self.act("rename", lambda p, name=pin.name: rename_pin(p, name, to), is_step=False)

    @rule()
    def unpin(self):
        for pin in self.project.pins[:1]:
            self.act("unpin", lambda p, name=pin.name: unpin(p, name), is_step=False)

    @rule(key=ONE_OF(list(SCORES)))
    def choose_score(self, key):
        self.act("score", lambda p: p.with_score(key), is_step=False)

    @rule()
    def open_or_close_a_model(self):
        if self.project.opened:
            self.act("close", lambda p: p.open_model(None))
        else:
            self.on_model(
                "open",
                lambda p: p.open_model(from_json(to_json(p.result.model)), "m.json"),
            )

    @rule(times=st.integers(1, 3), back=st.integers(0, 2))
    def undo_and_redo(self, times, back):
        for name, step in [("undo", -1)] * times + [("redo", 1)] * back:
            history, position = self.project.history, self.project.position
            self.act(name, lambda p, name=name: getattr(p, name)(), is_step=False)
            expected = history[min(max(position + step, 0), len(history) - 1)]
            assert facts(self.project.snapshot) == facts(expected)

    @rule()
    def go_on_from_the_file(self):
        raw = to_file(self.project)
        self.project = from_file(raw)
        assert to_file(self.project) == raw

    @invariant()
    def each_model_is_what_its_recipe_rebuilds(self):
        project = self.project
        rows = self.reopened().experiment.train
        for result in filter(None, [project.result, *(pin.result for pin in project.pins)]):
            if (
                result,
                repr((project.source, project.analysis.experiment_key)),
            ) not in self.rebuilt:
                assert to_json(build(result.recipe, rows)) == to_json(result.model)
                assert result.recipe.seed == project.problem.seed
                self.rebuilt.add((result, repr((project.source, project.analysis.experiment_key))))
        assert project.fit is None or project.fit.model is project.result.model

    def reopened(self):
        """Saving and opening changes nothing, and reads the table afresh."""
        project, parts = self.project, pack(self.project)
        again = unpack(parts)
        assert (again.position, again.notes) == (project.position, ())
        assert sharing(again) == sharing(project)
        assert facts(again.snapshot) == facts(project.snapshot)
        assert pack(again) == parts
        return again

    @invariant()
    def history_and_pins_are_bounded(self):
        history, pins = self.project.history, self.project.pins
        assert self.project.position < len(history) <= MOST_UNDOS + 1
        assert len({pin.name for pin in pins}) == len(pins) <= MOST_PINS


@pytest.fixture(autouse=True)
def _quick_and_bounded(monkeypatch):
    """Reading would take most of the time, so a file is read once with each set of options."""
    read, seen = tables.read_with_overrides, {}

    def read_once(raw, options):
        key = raw, repr(options)
        seen[key] = seen.get(key) or read(raw, options)
        return seen[key]

    monkeypatch.setattr(tables, "read_with_overrides", read_once)
    monkeypatch.setattr(project_module, "MOST_UNDOS", MOST_UNDOS)
    monkeypatch.setattr(pinning, "MOST_PINS", MOST_PINS)
    done.clear()


@pytest.mark.slow
def test_any_actions_in_any_order():
    options = settings(
        max_examples=14,
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(AnyOrder, settings=options)
    assert len(done) > 20


@pytest.mark.slow
def test_every_action_once():
    """Chance may pass over an action, or try it only where it is refused."""
    machine = AnyOrder()
    machine.start("bought")
    for name, *arguments in [
        *(("train_default", name) for name in ALGORITHMS),
        *(("train_and_prune", method) for method in METHODS),
        *(("train_with_settings", choice) for choice in reversed(SETTINGS)),
        *[("merge",), ("split", 0, 3), ("grow", 1), ("cut", 1), ("rename", "Mine")],
        *[("choose_score", "balanced_accuracy"), *[("open_or_close_a_model",)] * 2],
        *[("replace_rows", FILES[3]), ("new_file", FILES[1]), ("add_rows", FILES[2], False)],
        *[("reading_options", {}), ("tick_column", "age")],
        *[("divide", 7, 0.29), ("choose_target", "stars"), ("go_on_from_the_file",)],
        *[("choose_task", Task.REGRESSION), ("undo_and_redo", 3, 2), ("unpin",)],
        *[("make_target",), ("add_step", STEPS[0]), ("add_step", STEPS[5]), ("remove_step", 0)],
    ]:
        getattr(machine, name)(*arguments)
        machine.each_model_is_what_its_recipe_rebuilds()
        machine.history_and_pins_are_bounded()
    of_tables = {"file", "options", "target", "task", "columns", "division"}
    of_tables |= {"prepare", "make target", "unprepare", "add rows", "replace rows"}
    of_models = {"settings", "merge", "cut", "grow", "split", *ALGORITHMS, *METHODS}
    others = {"pin", "rename", "unpin", "score", "open", "close", "undo", "redo"}
    assert (of_tables | of_models | others) - done.keys() == set()
