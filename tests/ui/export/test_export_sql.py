"""What the Export page says beside a query."""

from tests.ui.driver import App


def test_the_query_takes_a_free_name_and_its_warning_is_shown():
    rows = "1.1,old,no\n1.10,old,yes\n2b,old,no\n" * 10
    app = App().upload(f"version,Prediction,left\n{rows}").export("SQL")
    assert "prediction_2" in app.at.code[0].value
    assert app.notes("categories_stored_alike", "warning")[0]["column"] == "version"
    assert app.set("New column", "PREDICTION").at.error
