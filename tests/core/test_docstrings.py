"""`help()` on each public name tells the truth about its signature."""

import inspect
import re

import pandas as pd
import pytest
from sklearn.base import BaseEstimator, is_classifier

import dtree_core as dt

PUBLIC = [getattr(dt, name) for name in dt.__all__]
CALLED = [found for found in PUBLIC if callable(found) and found is not dt.DataError]
ESTIMATORS = [c for c in CALLED if inspect.isclass(c) and issubclass(c, BaseEstimator)]


def section(documented, title):
    """Each entry's heading and description."""
    found = re.search(rf"^{title}\n-+\n(.*?)(?=\n\n|\Z)", inspect.getdoc(documented), re.M | re.S)
    return re.findall(r"^(\S.*)((?:\n .*)*)", found[1], re.M) if found else []


@pytest.mark.parametrize("public", CALLED, ids=lambda found: found.__name__)
def test_a_docstring_gives_each_parameter_in_order_with_its_default(public):
    parameters, entries = inspect.signature(public).parameters, section(public, "Parameters")
    assert [heading.split(" : ")[0].lstrip("*") for heading, _ in entries] == list(parameters)
    for (heading, description), parameter in zip(entries, parameters.values(), strict=True):
        assert description.strip(), heading
        stated = "".join(
            re.findall(", default[= ](.*)", heading.replace("optional", "default=None"))
        )
        assert (eval(stated) if stated else parameter.empty) == parameter.default, heading


@pytest.mark.parametrize("function", list(filter(inspect.isfunction, CALLED)))
def test_a_function_says_what_it_returns(function):
    returns = inspect.signature(function).return_annotation not in (None, "None")
    assert bool(section(function, "Returns")) == returns


@pytest.mark.parametrize("make", ESTIMATORS)
def test_an_estimator_lists_the_attributes_that_it_has_once_fitted(make):
    fitted = make().fit(pd.DataFrame({"x": [1, 2, 8, 9]}), [0, 0, 1, 1])
    listed = {heading.split(" : ")[0] for heading, _ in section(make, "Attributes")}
    assert listed == {name for name in dir(fitted) if re.fullmatch("[a-z].*_", name)}
    assert ("classes_" in listed) == is_classifier(fitted)
