import argparse
from importlib import import_module

from dtree_core.work import n_threads

BENCHMARKS = ["cart"]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
names = parser.parse_args().names or BENCHMARKS
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")

print(f"Threads: {n_threads()} (set DTREE_THREADS to change)\n")
for name in names:
    benchmark = import_module(f"benchmarks.{name}")
    print(benchmark.__doc__)
    benchmark.main()
