"""The Picture and Methods forms of the Export page."""

import json
import logging

from streamlit.elements.lib import policies

from dtree_core.render.figure import Detail
from tests.ui.driver import App


def figure(app):
    return json.loads(app.at.get("bidi_component")[0].proto.json)


def test_the_print_options_reach_the_figure_and_a_bad_width_leaves_no_old_one():
    app = App("export", example="titanic").export("Picture")
    assert "Decision tree for Outcome" in figure(app)["svg"] and not app.at.warning
    app.set("Title", "Figure 1").set("Greyscale", True).set("Width (cm)", "8,5 cm")
    sent = figure(app)
    assert ">Figure 1<" in sent["svg"] and 'width="8.5cm"' in sent["svg"]
    assert "#e69f00" not in sent["svg"] and (sent["width"], sent["dpi"]) == (1004, 300)
    assert app.notes("printed_text_too_small", "warning")
    assert not app.set("Width (cm)", "40").at.warning
    assert app.set("Width (cm)", "wide").at.error and not app.at.main.get("download_button")


def test_the_default_tree_prints_at_page_width_in_the_detail_that_the_warning_names():
    app = App("export", example="titanic").export("Picture").set("Width (cm)", "16")
    (warning,) = app.notes("printed_text_too_small", "warning")
    assert (warning["detail"], warning["detail_depth"]) == ("Names", warning["full_depth"])
    assert not app.set("Detail", Detail.NAMES).at.warning
    svg, preview = figure(app)["svg"], json.loads(app.at.get("bidi_component")[1].proto.json)
    assert svg.count("data-node-id") == 15 and ">female<" in svg and ">Gini" not in svg
    assert preview["svg"] == svg


def test_the_methods_follow_the_model():
    app = App("export", example="iris").export("Methods")
    assert "Breiman, L." in app.at.code[0].value
    text = app.train("CHAID").export("Methods").at.code[0].value
    assert "Kass, G. V." in text and "Breiman" not in text


def test_a_form_chosen_on_another_page_logs_no_warning(monkeypatch, caplog):
    monkeypatch.setattr(policies, "_shown_default_value_warning", False)
    monkeypatch.setattr(policies, "_LOGGER", logging.getLogger(__name__))
    app = App("decide", example="titanic")
    app.at.session_state["export_form"] = "saved"
    assert app.go("export").widget("Form").value == "saved"
    assert app.widget("Who is it for?").value == "program"
    assert not [record for record in caplog.records if record.name == __name__]
