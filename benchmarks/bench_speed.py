"""Time `cefrlp bench ls-cic --predictions FILE` from start to exit, intervals included.

Usage: python benchmarks/bench_speed.py
"""

import csv
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from cefrlp.datasets.loading import load
from cefrlp.datasets.predictions import write_blank

LIMIT = 5.0  # seconds


def fill(blank: Path, path: Path, columns: list[str] | None) -> None:
    draw = random.Random(0)
    with (
        blank.open(encoding="utf-8-sig", newline="") as source,
        path.open("w", encoding="utf-8", newline="") as file,
    ):
        rows = csv.DictReader(source)
        writer = csv.DictWriter(file, columns or rows.fieldnames, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row | {"score": draw.random()} for row in rows)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with TemporaryDirectory() as name:
        blank, path = Path(name, "blank.csv"), Path(name, "mine.csv")
        print(f"{write_blank(load('ls-cic'), blank):,} rows")
        for title, columns in (
            ("three columns", ["target", "candidate", "score"]),
            ("filled blank", None),
        ):
            fill(blank, path, columns)
            command = [sys.executable, "-m", "cefrlp", "bench", "ls-cic", "--predictions", path]
            start, cpu_start = time.perf_counter(), cpu_of_children()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
            print(
                f"{title}, {path.stat().st_size / 1e6:.0f} MB: {seconds:.2f} s "
                f"({cpu_of_children() - cpu_start:.2f} s of CPU), {seconds / LIMIT:.0%} of limit"
            )


if __name__ == "__main__":
    main()
