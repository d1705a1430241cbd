"""A model as HTML for a notebook. It needs no network, and its size has a bound."""

import base64
import hashlib
import json
from functools import singledispatch

import pandas as pd

from dtree_core.codegen.rules import rules_table
from dtree_core.models.decision import answer_without_rules, decision_text
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.equation import equation_lines, reading_lines
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, size_text
from dtree_core.render.figure import UNTITLED
from dtree_core.render.markup import escaped
from dtree_core.render.svg import readable_depth, tree_svg
from dtree_core.render.view import assets
from dtree_core.render.view.scene import FIRST_NODES, Marks, Scene
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, share_text, shortened

#: For the view's nodes and the still picture together. The script adds about 40 kB.
MOST_BYTES = 400_000
MOST_NODES, MOST_PICTURED_LEAVES = 200, 10
MOST_ROWS, MOST_LINES, LONGEST_TEXT = 20, 60, 1000


def notebook_html(model: Model) -> str:
    target = shortened(model.schema.target, LONGEST_TEXT)
    title = f"<p><b>{escaped(f'Predicting {target}')}</b>: {size_text(model)}</p>"
    # MathJax 2 and 3 would take users' dollar signs for mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{title}{_body(model)}</div>'


@singledispatch
def _body(model: Model) -> str:
    raise NotImplementedError


@_body.register
def _(tree: Tree) -> str:
    scene = Scene(tree, one_detail=tree.n_nodes > FIRST_NODES)
    most, leaves = MOST_NODES, MOST_PICTURED_LEAVES
    while most and len(tree.children(0)) <= MOST_NODES:
        payload = scene.payload(Marks(), first=most)
        data, picture = json.dumps(payload, separators=(",", ":")), _picture(tree, leaves)
        data = data.replace("</", "<\\/").replace("<!--", "\\u003c!--")
        if len(data) + len(picture) <= MOST_BYTES:
            return _view(tree, data, picture, len(payload["nodes"]))
        most, leaves = most * 2 // 3, min(leaves, most)
    table = rules_table(tree)[["Leaf", "Rule", "Prediction", "Rows"]]
    table["Rows"] = table["Rows"].map(count_text)
    if not tree.schema.classes:
        table["Prediction"] = [answer_text(each, tree.schema) for each in table["Prediction"]]
    return _said("The tree is too wide to draw here.", decision_text(tree)) + _table(table, tree)


def _picture(tree: Tree, most_leaves: int) -> str:
    """Return the tree as an image, since notebooks that strip scripts also strip inline SVG."""
    svg = tree_svg(tree, depth=readable_depth(tree, most_leaves), style=UNTITLED)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return f'<img src="{source}" alt="A picture of the tree" style="max-width: 100%">'


def _view(tree: Tree, data: str, picture: str, n_sent: int) -> str:
    """Return the HTML of the interactive view, whose script puts it in the picture's place."""
    left_out = (
        f"This view holds {n_sent:,} of the tree's {tree.n_nodes:,} nodes, the branches that gain "
        "most first. to_svg and to_rules give them all."
    )
    options = {
        "name": f"dtree-{hashlib.sha256(data.encode()).hexdigest()[:16]}",
        "height": min(170 + 125 * tree.depth, 640),
        "style": assets.style(),
        "footnote": left_out if n_sent < tree.n_nodes else "",
    }
    script = f"{assets.script()}\n{assets.read('notebook.js')}"
    return (
        f'<div class="{options["name"]}">{picture}</div>'
        f"<script>(() => {{\n{script}\nshowInNotebook({data}, {json.dumps(options)});\n}})();"
        "</script>"
    )


@_body.register
def _(model: RuleSet) -> str:
    table = rules_table(model)
    formats = (count_text, lambda share: share_text(share, 1), number_text)
    for name, shown in zip(table.columns[2:], formats, strict=True):
        table[name] = table[name].map(shown, na_action="ignore").fillna("")
    otherwise = model.schema.class_names[answer_without_rules(model)]
    return _table(table, model) + _said(
        f"Every rule that a row meets votes. A row that meets none gets “{otherwise}”.",
        decision_text(model),
    )


@_body.register
def _(model: Ensemble) -> str:
    first = f"This is the first of {len(model.members)} trials that vote. to_rules gives them all."
    return _said(first, decision_text(model)) + _body(model.members[0])


@_body.register
def _(model: Mars) -> str:
    sums = range(model.coefficients.shape[1])
    lines = [line for response in sums for line in equation_lines(model, response)]
    lines += reading_lines(model)
    shown = "\n".join(shortened(line, LONGEST_TEXT) for line in lines[:MOST_LINES])
    rest = _left_out(MOST_LINES, len(lines), "lines")
    return f"<pre>{escaped(shown)}</pre>{_said(rest, decision_text(model))}"


def _table(table: pd.DataFrame, model: Model) -> str:
    def row(tag: str, cells: tuple[object, ...]) -> str:
        texts = (escaped(shortened(str(cell), LONGEST_TEXT)) for cell in cells)
        return "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts)

    body = "".join(
        f"<tr>{row('td', cells)}</tr>" for cells in table[:MOST_ROWS].itertuples(index=False)
    )
    head = f"<thead><tr>{row('th', tuple(table))}</tr></thead>"
    rest = _left_out(MOST_ROWS, len(table), model.unit[1])
    return f"<table>{head}<tbody>{body}</tbody></table>{_said(rest)}" if body else ""


def _left_out(most: int, total: int, unit: str) -> str:
    if total <= most:
        return ""
    return f"These are the first {most} of {total:,} {unit}. to_rules gives them all."


def _said(*sentences: str) -> str:
    words = shortened(" ".join(filter(None, sentences)), LONGEST_TEXT)
    return f"<p>{escaped(words)}</p>" if words else ""
