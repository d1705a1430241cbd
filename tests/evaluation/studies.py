import pandas as pd

from dtree_core.data.schema import Task
from dtree_core.selection.study import Problem, make_study
from dtree_ui.examples import EXAMPLES


def example_study(key, **division):
    example, frame = EXAMPLES[key], EXAMPLES[key].load().frame
    return make_study(
        frame, Problem(example.target, example.task, tuple(frame.columns), **division)
    )


def study_of(task=Task.CLASSIFICATION, **columns):
    """The target is `y`."""
    return make_study(pd.DataFrame(columns), Problem("y", task, tuple(columns)))
