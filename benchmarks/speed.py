"""Our time beside a baseline's, on the same work in one run. Each answer is checked as well."""

import argparse
from pathlib import Path

from benchmarks.aspects import aspects
from benchmarks.contrast import contrast
from benchmarks.networks import pair_sums, paper_job
from benchmarks.scale import growth
from benchmarks.searching import main_job, search, whole_process

BENCHMARKS = {
    each.__name__: each
    for each in (search, main_job, whole_process, pair_sums, paper_job, growth, aspects, contrast)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(BENCHMARKS)}")
    parser.add_argument("--data", type=Path, help="a folder of public tables")
    arguments = parser.parse_args()
    print("| Work | explanet, s | Baseline | Baseline, s | Times faster |\n|---|--:|---|--:|--:|")
    for name in arguments.only or BENCHMARKS:
        for work, ours, baseline, theirs in BENCHMARKS[name](arguments.data):
            print(
                f"| {work} | {ours:.3g} | {baseline} | {theirs:.3g} | {theirs / ours:,.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
