"""How often the verdict's praise is wrong, on seeded tables whose truth is known."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.timing import print_table
from dtree_core.checks.weaknesses import is_wide_gap
from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.scores import Score
from dtree_core.models.model import encoded_for
from dtree_core.models.used_columns import used_names
from dtree_core.project.problems import first_problem, with_role
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.training.fit import Fit, baseline_score, beats
from dtree_core.training.fitting import train
from dtree_core.training.leaderboard import leaderboard
from dtree_core.trust.best_model import best_model_of
from dtree_core.trust.stability import stability_of
from dtree_core.trust.verdict import UNSTEADY_MOVE, UNSTEADY_SHARE, Verdict, verdict_of

N_TABLES, N_ROWS, N_NEW_ROWS, N_RESAMPLES = 40, 600, 5000, 20
#: The headlines that say, with no doubt about the table or the time, that it beats the baseline.
PRAISE = {"works", "holds_up", "works_but_is_one_of_many", "works_with_flaws"}
CLAIMS = ("beats the baseline", "no marked overfitting", "steady answers", "firm first split")


def signal(
    random: Generator, n: int, strength: float | np.ndarray, rate: float = 0.5
) -> pd.DataFrame:
    """Return rows whose log-odds follow two of four columns."""
    frame = pd.DataFrame(random.normal(size=(n, 4)).round(3), columns=list("abcd"))
    log_odds = np.log(rate / (1 - rate)) + strength * (np.sign(frame["a"]) + frame["b"] / 2)
    return frame.assign(y=np.where(random.logistic(size=n) < log_odds, "yes", "no"))


def amounts(random: Generator, n: int, strength: float) -> pd.DataFrame:
    frame = signal(random, n, 0)
    mean = strength * (np.sign(frame["a"]) + frame["b"] / 2)
    return frame.assign(y=(mean + random.normal(size=n)).round(3))


def dated(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(order_date=pd.date_range("2020-01-01", periods=len(frame)))


def slow_drift(random: Generator, n: int) -> pd.DataFrame:
    return dated(signal(random, n, np.linspace(3, 0, n)))


def sudden_drift(random: Generator, n: int) -> pd.DataFrame:
    return dated(signal(random, n, 3.0 * (np.arange(n) < 0.8 * n)))


def trend(random: Generator, n: int) -> pd.DataFrame:
    """Return a number that only rises with time, which a tree cannot carry forward."""
    return dated(signal(random, n, 0).assign(y=0.2 * np.arange(n) + 5 * random.normal(size=n)))


def subjects(random: Generator, n: int) -> pd.DataFrame:
    """Return six visits of each patient, whose class is a coin toss. One id is blank."""
    frame = signal(random, n // 6, 0).rename_axis("patient_id").reset_index()
    frame = frame.loc[frame.index.repeat(6)].reset_index(drop=True)
    frame[list("abcd")] += random.normal(0, 0.02, (len(frame), 4)).round(3)
    return frame.assign(patient_id=frame["patient_id"].astype("Int64").mask(frame.index == 7))


def duplicates(random: Generator, n: int) -> pd.DataFrame:
    return pd.concat([signal(random, n // 3, 0)] * 3)


def in_categories(random: Generator, n: int, strength: float) -> pd.DataFrame:
    frame = signal(random, n, strength)
    return frame.assign(**{name: np.where(frame[name] > 0, "high", "low") for name in "abcd"})


def counts(random: Generator, n: int, strength: float) -> pd.DataFrame:
    return in_categories(random, n, strength).value_counts(sort=False).reset_index()


def leak(random: Generator, n: int) -> pd.DataFrame:
    frame = signal(random, n, 0)
    return frame.assign(refund=(frame["y"] == "yes") * random.uniform(5, 50, n).round(2))


Maker = Callable[[Generator, int], pd.DataFrame]


class Scenario(NamedTuple):
    table: Maker
    #: The rows that the model will meet. None where nothing in the table can predict them.
    new_rows: Maker | None = None
    #: A column that the user makes the time. Otherwise every choice is the dashboard's default.
    time: str | None = None


def _lasting(strength: float, make: Callable[..., pd.DataFrame] = signal) -> Scenario:
    rows = partial(make, strength=strength)
    return Scenario(rows, rows)


def _steady(random: Generator, n: int) -> pd.DataFrame:
    return dated(signal(random, n, 2))


SCENARIOS = {
    "Noise": Scenario(partial(signal, strength=0)),
    "Weak signal": _lasting(0.4),
    "Middling signal": _lasting(0.8),
    "Real signal": _lasting(2),
    "A number, weak signal": _lasting(0.3, amounts),
    "A number, real signal": _lasting(2, amounts),
    "Rare class, noise": Scenario(partial(signal, strength=0, rate=0.05)),
    "Rare class, signal": _lasting(1.5, partial(signal, rate=0.03)),
    "Leak": Scenario(leak),
    "No drift, time role": Scenario(_steady, _steady, "order_date"),
    "Slow drift, time role": Scenario(slow_drift, time="order_date"),
    "Sudden drift, time role": Scenario(sudden_drift, time="order_date"),
    "Slow drift": Scenario(slow_drift),
    "Sudden drift": Scenario(sudden_drift),
    "Trend in a number": Scenario(trend),
    "Repeated subjects": Scenario(subjects),
    "Duplicate rows": Scenario(duplicates),
    "Counts, noise": Scenario(partial(counts, strength=0)),
    "Counts, signal": Scenario(partial(counts, strength=2), partial(in_categories, strength=2)),
}


def project_of(scenario: Scenario, seed: int, n_rows: int = N_ROWS) -> Project:
    frame = scenario.table(np.random.default_rng([1, seed]), n_rows)
    loaded = load(Source("table.csv", frame.to_csv(index=False).encode()))
    problem = first_problem(loaded, "y")
    if scenario.time:
        problem = with_role(loaded, problem, "time", scenario.time)
    return Project.start(loaded, problem)


def tally(scenario: Scenario, n_tables: int, n_resamples: int = N_RESAMPLES) -> Counter[str]:
    """Count the tables that get each claim, those of which it is wrong, and the falls named."""
    judged = []
    for seed in range(n_tables):
        project = project_of(scenario, seed).with_model()
        fit, score = project.fit, project.score
        assert fit
        stability = stability_of(fit, n_resamples) if n_resamples and scenario.new_rows else None
        judged.append((fit, score, verdict_of(fit, score, stability)))
    found = Counter(verdict.headline.code for *_, verdict in judged)
    fits = [fit for fit, *_ in judged]
    new = scenario.new_rows and scenario.new_rows(np.random.default_rng(n_tables), N_NEW_ROWS)
    answers = [] if new is None else [fit.model.predict(new) for fit in fits]
    for position, (fit, score, verdict) in enumerate(judged):
        if new is None:
            truths = {CLAIMS[0]: False} if verdict.headline.code in PRAISE else {}
        else:
            truths = _on_new_rows(fit, score, verdict, new)
            truths |= _on_other_tables(verdict, position, fits, answers)
        found.update(truths.keys())
        found.update(f"wrongly {claim}" for claim, is_true in truths.items() if not is_true)
    return found


def _on_new_rows(fit: Fit, score: Score, verdict: Verdict, new: pd.DataFrame) -> dict[str, bool]:
    train_rows, schema = fit.experiment.train, fit.model.schema
    y = (new["y"].map(schema.code_of) if schema.classes else new["y"]).to_numpy(train_rows.y.dtype)
    rows = Dataset(schema=schema, columns=encoded_for(fit.model, new), y=y, weights=np.ones(len(y)))
    value, truths = score.of_model(rows, fit.model), {}
    if verdict.headline.code in PRAISE:
        truths[CLAIMS[0]] = beats(value, baseline_score(train_rows, rows, score), score)
    if verdict.has("no_marked_overfit"):
        truths[CLAIMS[1]] = not is_wide_gap(fit.train_score(score), value, score, train_rows)
    return truths


def _on_other_tables(
    verdict: Verdict, position: int, fits: list[Fit], answers: list[np.ndarray]
) -> dict[str, bool]:
    """Judge the claims about other rows by the models of the scenario's other tables."""
    others, truths = [i for i in range(len(fits)) if i != position], {}
    if verdict.has("steady_answers"):
        changed = np.mean([answers[i] != answers[position] for i in others])
        truths[CLAIMS[2]] = bool(changed < UNSTEADY_SHARE)
    if verdict.has("steady_values"):
        move = np.mean([np.abs(answers[i] - answers[position]) for i in others])
        truths[CLAIMS[2]] = bool(move < UNSTEADY_MOVE * fits[position].experiment.train.deviation())
    for root in (each for each in verdict.findings if each.code == "firm_root"):
        uses = [root.values["column"] in used_names(fits[i].model) for i in others]
        truths[CLAIMS[3]] = bool(np.mean(uses) > 0.5)
    return truths


def names_a_best_model(scenario: Scenario, seed: int, algorithms: set[str] | None = None) -> bool:
    """Return whether Compare names a best model, among all its algorithms or only these."""
    project = project_of(scenario, seed, n_rows=200)
    recipes = recipes_to_compare(project.experiment)
    fits = [
        train(recipe, project.experiment)
        for recipe in recipes
        if algorithms is None or recipe.algorithm in algorithms
    ]
    board, names = leaderboard(fits, project.score), [fit.title for fit in fits]
    return best_model_of(board, fits, names, project.score).choice is not None


def row_of(name: str) -> dict[str, str]:
    found = tally(SCENARIOS[name], N_TABLES)
    cells = {
        claim: f"{found[f'wrongly {claim}']} of {found[claim]}" if found[claim] else "–"
        for claim in CLAIMS
    }
    return {
        f"{N_TABLES} tables of": name,
        **cells,
        "worse over time": str(found["worse_over_time"]),
    }


def main() -> None:
    start = time.process_time()
    print("Each claim: the tables of which it was wrong, of those of which it was made.")
    print_table([row_of(name) for name in SCENARIOS])
    n_named = sum(names_a_best_model(SCENARIOS["Noise"], seed) for seed in range(N_TABLES))
    print(f"Compare names a best model on {n_named} of {N_TABLES} tables of noise.")
    print(f"CPU time: {time.process_time() - start:.0f} s")
