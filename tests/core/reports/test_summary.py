"""Each claim of a summary, and the report that shows them."""

import html
import re

import numpy as np
import pytest

from dtree_core.trust.learning_curve import learning_curve
from dtree_core.trust.stability import stability_of
from dtree_ui.reports import report
from tests.core.decisions.test_plans import three_classes
from tests.core.decisions.test_segments import customers
from tests.core.reports.plans import project_of, summary_of, with_every_row_open
from tests.core.reports.test_workbook import NUMBERS, RECIPES, SMALL, table_of


def by_code(notes):
    return {note.code: note.values for note in notes}


def text_of(page):
    return html.unescape(re.sub(r"<script>.*?</script>|<[^>]*>", "", page, flags=re.S))


def test_the_summary_says_where_the_list_ends_not_where_the_test_rows_do():
    project, n_unlike = project_of(table_of(), SMALL), 0
    for percent in range(2, 60, 3):
        summary = summary_of(project.with_goal(percent=percent))
        ranking, acted = summary.account.listed.ranking, summary.account.listed.acted
        last = ranking.segment_of[acted].max()
        part, said = acted[ranking.segment_of == last].mean(), by_code(summary.findings)
        if part < 1:
            cut = {"n_whole": last, "part": pytest.approx(part)}
            assert said["budget_cuts_leaf"] == cut | {"segment": ranking.segments.labels[last]}
        else:
            assert said["budget_takes_whole_segments"] == {"n_whole": last + 1}
        n_unlike += np.flatnonzero(summary.plan.acted)[-1] != last
        told = by_code(summary.instructions)
        if "act_from_cutoff" in told:
            n_taken = np.sum(ranking.estimates >= told["act_from_cutoff"]["cutoff"])
            differs = told.get("cutoff_differs_from_list", {})
            assert differs.get("n_by_cutoff", acted.sum()) == n_taken
    assert n_unlike


def test_a_list_that_skips_rows_with_blanks_claims_no_whole_segments():
    project, n_crossing = project_of(table_of(), RECIPES[2]), 0
    for percent in range(5, 40, 5):
        account = with_every_row_open(project.with_goal(percent=percent)).account
        ranks, acted = account.listed.ranking.segment_of, account.listed.acted
        if ranks[~acted].min() < ranks[acted].max():
            said, n_crossing = by_code(account.findings), n_crossing + 1
            assert said["list_crosses_segments"] == {"n_segments": len(set(ranks[acted]))}
            assert not said.keys() & {"budget_cuts_leaf", "budget_takes_whole_segments"}
    assert n_crossing


def test_it_says_whether_the_model_uses_the_rule():
    project = project_of(table_of(), SMALL).with_goal(percent=15)
    before, model, frame = summary_of(project), project.fit.model, project.loaded.table.frame
    assert (before.plan.decision.applied_to(model).predict(frame) != model.predict(frame)).any()
    assert "decision_not_in_model" in by_code(before.instructions)
    after = summary_of(project.train(SMALL.with_decision(before.plan.decision)))
    assert "decision_not_in_model" not in by_code(after.instructions)


def test_costs_that_leave_nothing_to_decide_give_no_rule():
    summary = summary_of(project_of(table_of(), SMALL).with_goal(basis="action", action_cost=9))
    assert by_code(summary.instructions) == {"treat_rows_alike": {"name": "stayed"}}
    assert not summary.account.listed.acted.any()


def test_with_many_classes_to_act_on_no_row_is_not_to_give_them_all_the_first_class():
    project = project_of(customers(0, 1000)[0].assign(y=three_classes()), SMALL)
    summary = with_every_row_open(project.with_goal(basis="action", action_cost=9))
    assert by_code(summary.instructions) == {"act_on_no_row": {}}
    assert set(summary.account.listed.table()["answer"]) == {"aged", "kept"}


def test_the_verdict_says_what_was_not_checked():
    project = project_of(table_of(), SMALL)
    assert "not_checked" in by_code(summary_of(project).verdict.findings)
    at_hand = {"stability": stability_of(project.fit), "learning": learning_curve(project.fit)}
    said = by_code(summary_of(project, **at_hand).verdict.findings)
    assert "not_checked" not in said
    assert said.keys() & {"firm_root", "shaky_root"}


def test_a_leak_reaches_the_one_page():
    given = table_of()
    said = by_code(summary_of(project_of(given.assign(later=given["y"]), SMALL)).trust)
    assert said["column_may_leak"]["column"] == "later"
    assert "may_be_flattered" in said


@pytest.mark.parametrize("recipe", [SMALL, NUMBERS[0]], ids=["classes", "number"])
def test_the_report_leads_with_the_findings_and_holds_no_row(recipe):
    summary = summary_of(project_of(table_of(recipe is not SMALL), recipe, weight="w"))
    page = report.make_report(summary)
    text = text_of(page)
    parts = [summary.findings[0], "The tree\n", "The segments\n", "How far to trust them"]
    places = [text.index(str(part)) for part in (*parts, "Weighted byw")]
    assert places == sorted(places)
    assert all(rule in text for rule in summary.analysis.segments.rules())
    assert 'Plotly.newPlot("outcome"' in page
    assert "00399" not in text


def test_the_report_of_a_large_table_refits_nothing(monkeypatch):
    monkeypatch.setattr(report, "MOST_CELLS_TO_PRUNE", 100)
    monkeypatch.delattr(report, "Pruning")
    page = report.make_report(summary_of(project_of(table_of(), SMALL)))
    assert "Other sizes of this model are not compared here" in page


def test_a_saved_model_has_a_report_without_findings():
    text = text_of(report.model_report(project_of(table_of(), SMALL).fit.model, "model.json"))
    assert "THEN y = left" in text
    assert "How far to trust" not in text
