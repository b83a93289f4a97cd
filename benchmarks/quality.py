"""The paper's experiments and ours: prints Markdown tables, and draws docs/quality.md's plots."""

import argparse
import sys
from pathlib import Path
from time import perf_counter

from benchmarks.experiment import Setup
from benchmarks.published import chains, latent, tables
from benchmarks.recovery import decoys, noise, planted

EXPERIMENTS = {each.__name__: each for each in (chains, latent, tables, planted, noise, decoys)}
IMAGES = Path(__file__).parents[1] / "docs/images"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(EXPERIMENTS)}")
    parser.add_argument("--data", type=Path, help="a folder of public tables")
    parser.add_argument("--images", type=Path, default=IMAGES, help="where the plots go")
    parser.add_argument("--first-seed", type=int, default=1_000, help="tune below 100 only")
    parser.add_argument("--runs", type=int, default=20, help="scales every experiment")
    given = parser.parse_args()
    if unknown := set(given.only) - set(EXPERIMENTS):
        parser.error(f"there is no experiment {min(unknown)}; choose from {', '.join(EXPERIMENTS)}")
    if given.data and not given.data.is_dir():
        parser.error(f"{given.data} is not a folder")

    setup = Setup(given.data, given.images, given.first_seed, given.runs)
    for name in given.only or EXPERIMENTS:
        start, section = perf_counter(), None
        for section in EXPERIMENTS[name](setup):
            print(section, flush=True)
        outcome = f"{perf_counter() - start:.0f} s" if section else "skipped, it needs --data"
        print(f"{name}: {outcome}", file=sys.stderr)


if __name__ == "__main__":
    main()
