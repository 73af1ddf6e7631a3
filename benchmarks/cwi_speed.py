"""Time and peak memory of `cefrlp cwi eval` on the 88,221 test rows, from start to exit.

Usage: python benchmarks/cwi_speed.py
"""

import resource
import subprocess
import sys
import time

from cefrlp.resources import fetch

SECONDS, MEGABYTES = 15, 1500


def main() -> None:
    fetch("cwi-test")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "cefrlp", "cwi", "eval"], check=True)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"{seconds:.1f} s, {seconds / SECONDS:.0%} of {SECONDS} s")
    print(f"{megabytes:.0f} MB, {megabytes / MEGABYTES:.0%} of {MEGABYTES} MB")


if __name__ == "__main__":
    main()
