import pandas as pd

from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.schema import Task
from dtree_ui.examples import EXAMPLES


def example_experiment(key, **division):
    example, frame = EXAMPLES[key], EXAMPLES[key].load().frame
    return make_experiment(
        frame, Problem(example.target, example.task, tuple(frame.columns), **division)
    )


def experiment_of(task=Task.CLASSIFICATION, **columns):
    """The target is `y`."""
    return make_experiment(pd.DataFrame(columns), Problem("y", task, tuple(columns)))
