"""Times `candidates` and `suggest` for one word, beside another installation.

    python benchmarks/start_up.py OTHER_ENVIRONMENT/bin/cefrlp

Each command runs once to warm the cache, and then the two installations take turns. The figures
are the fastest run's seconds, its processor seconds, and its peak memory.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

COMMANDS = {
    "candidates": ("serious", "--pos", "j"),
    "suggest": ("The committee faced a serious problem.", "serious"),
}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    mebibytes: float


def cost_of(command: list[str]) -> Cost:
    with TemporaryDirectory() as no_project:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=no_project, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, command)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the cefrlp program of another installation")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=COMMANDS)
    options = parser.parse_args()
    programs = (Path(sys.executable).with_name("cefrlp"), options.other.absolute())
    for name in [options.only] if options.only else COMMANDS:
        commands = [[str(program), name, *COMMANDS[name]] for program in programs]
        turns = [[cost_of(command) for command in commands] for _ in range(1 + options.runs)]
        ours, theirs = (min(costs) for costs in zip(*turns[1:], strict=True))
        for label, (seconds, processor, memory) in (("this", ours), ("other", theirs)):
            print(f"{name}, {label}: {seconds:.2f} s ({processor:.2f} s busy), {memory:,.0f} MiB")
        print(
            f"{name}: {theirs.seconds / ours.seconds:.1f} times as fast, "
            f"in {ours.mebibytes / theirs.mebibytes:.0%} of the memory"
        )


if __name__ == "__main__":
    main()
