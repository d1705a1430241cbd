import argparse
from importlib import import_module

from dtree_core.work import n_threads

ENGINE, DASHBOARD = (
    [
        *("cart", "default", "algorithms", "quinlan", "optimal", "distilled", "compare"),
        *("reading", "scoring", "prepare", "limits", "trust", "verdicts", "checking", "figure"),
    ],
    ["starts", "browser", "journey", "room"],
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    known = ", ".join(ENGINE + DASHBOARD)
    parser.add_argument(
        "names", nargs="*", help=f"any of {known}; by default, all but the last four"
    )
    names = parser.parse_args().names or ENGINE
    if unknown := set(names) - {*ENGINE, *DASHBOARD}:
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    print(f"Threads: {n_threads()} (set DTREE_THREADS to change)\n")
    for name in names:
        benchmark = import_module(f"benchmarks.{name}")
        print(benchmark.__doc__)
        benchmark.main()


if __name__ == "__main__":
    main()
