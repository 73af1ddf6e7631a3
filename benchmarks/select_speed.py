"""Times `select` in a new project, and the default ranker, beside another installation.

    python benchmarks/select_speed.py OTHER_ENVIRONMENT/bin/cefrlp BOOK... [--targets 1000]

The commands run whole, start-up included. The ranker scores LS-SE trial, with no cached scores.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from start_up import cost_of


def select(program, books, targets):
    with TemporaryDirectory() as folder:
        cost_of([program, "init", folder])
        cost_of([program, "extract", *books, "-p", folder])
        return cost_of([program, "select", "--targets", str(targets), "-p", folder])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the cefrlp program of another installation")
    parser.add_argument("books", type=Path, nargs="+")
    parser.add_argument("--targets", type=int, default=1000)
    parser.add_argument("--only", choices=["select", "ranker"])
    options = parser.parse_args()
    programs = [str(Path(sys.executable).with_name("cefrlp")), str(options.other.absolute())]
    books = [str(book.absolute()) for book in options.books]
    jobs = {
        "select": lambda program: select(program, books, options.targets),
        "ranker": lambda program: cost_of(
            [program, "bench", "ls-se-trial", "-r", "encoder", "--no-cache"]
        ),
    }
    for name in [options.only] if options.only else jobs:
        ours, theirs = map(jobs[name], programs)
        for label, (seconds, processor, memory) in (("this", ours), ("other", theirs)):
            print(f"{name}, {label}: {seconds:.0f} s ({processor:.0f} s busy), {memory:,.0f} MiB")
        waited = ours.seconds / theirs.seconds
        busy = ours.processor_seconds / theirs.processor_seconds
        print(f"{name}: {waited:.2f} times as long ({busy:.2f} times as busy)", flush=True)


if __name__ == "__main__":
    main()
