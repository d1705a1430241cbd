"""Compile the kernels once, before each worker and each server of the tests would do it for itself.

Two processes take algorithms that have few kernels in common.
"""

from multiprocessing import Process

from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue import CART, OPTIMAL
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.schema import Task
from dtree_ui.runtime.kernel_warm_up import _experiment, warm_up
from dtree_ui.runtime.precompiling import N_PARTS


def compile_other_algorithms():
    experiment = _experiment("class", Task.CLASSIFICATION)
    for recipe in recipes_to_compare(experiment):
        if recipe.algorithm not in (CART.name, OPTIMAL.name):
            build(recipe, experiment.train)


if __name__ == "__main__":
    others = Process(target=compile_other_algorithms)
    others.start()
    warm_up(0)
    others.join()
    warm_up(N_PARTS - 1)
    raise SystemExit(others.exitcode)
