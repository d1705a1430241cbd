import re
import shutil
from pathlib import Path

import dtree_core
from dtree_ui.examples import EXAMPLES

ROOT = Path(__file__).parents[1]
API = (ROOT / "docs/api.md").read_text("utf-8")


def test_the_examples_of_the_api_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES["churn"].path, "churn.csv")
    exec("\n".join(re.findall(r"```python\n(.*?)```", API, re.S)), {})
    assert 'FROM "customers"' in capsys.readouterr().out


def test_the_example_of_the_readme_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES["churn"].path, "churn.csv")
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0], {})
    assert "THEN Churn = yes" in capsys.readouterr().out


def test_every_public_name_and_parameter_is_documented():
    estimators = [
        getattr(dtree_core, n)() for n in dtree_core.__all__ if n.endswith(("fier", "ssor"))
    ]
    names = [*dtree_core.__all__, *(name for each in estimators for name in each.get_params())]
    assert [name for name in names if name not in API] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to #{anchor}"


def test_the_reference_lists_every_environment_variable():
    def variables(*files):
        text = "".join(file.read_text("utf-8") for file in files)
        return set(re.findall(r"DTREE_[A-Z_]*[A-Z]\b", text))

    in_code = variables(*ROOT.glob("dtree_*/**/*.py"), *ROOT.glob("benchmarks/*.py"))
    assert "DTREE_THREADS" in in_code
    assert in_code <= variables(ROOT / "docs/reference.md")
