"""Choose the picture that opens the slide and the report: the tree, or bars of its segments."""

from collections.abc import Sequence

from dtree_core.models.tree import Tree
from dtree_core.render.palette import class_colours, value_colour
from dtree_core.render.slide.bars import bars
from dtree_core.render.slide.shapes import Area, Picture
from dtree_core.render.slide.tree import fitted_tree, rated_class
from dtree_core.reports import notes
from dtree_core.reports.summary import Summary, figure_text
from dtree_core.text.notes import Note

#: How many of the best segments a tree labels, and the most that get a bar.
N_FEATURED, MOST_BARS = 5, 10
#: In so few points of width, a bar's label needs several lines, and fewer bars fit.
_NARROW = 400


def tree_picture(tree: Tree, leaves: Sequence[int], area: Area) -> tuple[Picture, list[Note]]:
    """Return as much of a tree as fits, and its caption. `leaves` has the best first."""
    picture = fitted_tree(tree, area, leaves[:N_FEATURED])
    weight, is_exposure = tree.schema.weight, tree.schema.weight_is_exposure
    said = [
        notes.tree_of_training_rows(name=rated_class(tree), weight=weight, is_exposure=is_exposure)
    ]
    if len(picture.boxes) < tree.n_nodes:
        said.insert(0, notes.tree_cut_to_fit(n_shown=len(picture.boxes), n_nodes=tree.n_nodes))
    return picture, said


def picture_of(
    summary: Summary, area: Area, featured: Sequence[int] | None = None
) -> tuple[Picture, list[Note]]:
    """Return the tree or, if not one split of it can be shown, a bar for each segment."""
    analysis = summary.analysis
    said: list[Note] = []
    model, positive = analysis.fit.model, analysis.positive
    if isinstance(model, Tree):
        picture, said = tree_picture(model, featured or analysis.segments.leaves.tolist(), area)
        if picture.connectors or model.n_nodes == 1:
            return picture, said
        said = [notes.first_split_too_wide(n_branches=len(model.children(0)))]
    labels = analysis.segments.rules(MOST_BARS if area.width > _NARROW else N_FEATURED, brief=True)
    if isinstance(model, Tree):
        leaves = analysis.segments.leaves
        labels = [model.name_of(leaf) or rule for leaf, rule in zip(leaves, labels, strict=False)]
    values = analysis.table["rate"].head(len(labels)).tolist()
    figures = [figure_text(each, "number" if positive is None else "share") for each in values]
    colour = value_colour(0) if positive is None else class_colours(model.schema)[positive]
    said.append(
        notes.bars_of_segments(
            name=None if positive is None else analysis.class_name,
            has_test=analysis.fit.experiment.test is not None,
            exposure=model.schema.exposure,
        )
    )
    if len(labels) < len(analysis.segments):
        said.append(notes.first_segments(n_shown=len(labels), n_segments=len(analysis.segments)))
    return bars(labels, values, figures, colour, area), said
