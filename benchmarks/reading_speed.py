"""Times the commands that read sentences, whole and on all cores, beside another installation.

    python benchmarks/reading_speed.py OTHER_ENVIRONMENT/bin/cefrlp [--only simplify select suggest]

`simplify` brings the first 2,000 words of a book to B1, and `select` draws 300 targets from the
book in a new project. Each installation first runs `simplify` on one sentence, to warm its cache.
The two then take turns, and each one's fastest run counts.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from start_up import COMMANDS, cost_of

from cefrlp.corpus.sources import file_passages, open_books


def opening(book, words):
    with open_books(book) as (first, *_):
        for file in first.files:
            for passage in file_passages(file, first.source, Counter()):
                for paragraph in passage.paragraphs:
                    if words <= 0:
                        return
                    words -= len(paragraph.split())
                    yield paragraph


def simplify(program, options, text=None):
    with TemporaryDirectory() as folder:
        file = Path(folder, "text.txt")
        file.write_text(text or "\n\n".join(opening(options.book, options.words)), "utf-8")
        return cost_of([program, "simplify", str(file), "--max-level", "B1"])


def select(program, options):
    with TemporaryDirectory() as folder:
        cost_of([program, "init", folder])
        cost_of([program, "extract", options.book, "-p", folder])
        return cost_of([program, "select", "--targets", str(options.targets), "-p", folder])


def suggest(program, _):
    return cost_of([program, "suggest", *COMMANDS["suggest"]])


def main():
    jobs = {job.__name__: job for job in (simplify, select, suggest)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the cefrlp program of another installation")
    parser.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--book", default="psychology-2e")
    parser.add_argument("--words", type=int, default=2000)
    parser.add_argument("--targets", type=int, default=300)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    programs = [str(Path(sys.executable).with_name("cefrlp")), str(options.other.absolute())]
    for program in programs:
        simplify(program, options, "The biologist commenced an enormous study.")
    for name in options.only:
        turns = [
            [jobs[name](program, options) for program in programs] for _ in range(options.runs)
        ]
        costs = []
        for label, own in zip(("this", "other"), zip(*turns, strict=True), strict=True):
            costs.append(cost := min(own))
            times = ", ".join(f"{each.seconds:.1f}" for each in sorted(own))
            busy = f"{cost.processor_seconds:.1f} s busy"
            print(f"{name}, {label}: {times} s ({busy}), {cost.mebibytes:,.0f} MiB", flush=True)
        clock, busy, _ = (theirs / ours for ours, theirs in zip(*costs, strict=True))
        print(f"{name}: {clock:.1f} times as fast by the clock, and {busy:.1f} by CPU time")


if __name__ == "__main__":
    main()
