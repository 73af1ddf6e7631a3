"""Seconds for the bundled model to rank CEFR-LP in a new process, loading included.

python benchmarks/context2vec_ranking.py
"""

import subprocess
import sys
import time


def seconds(ranker):
    start = time.perf_counter()
    command = [sys.executable, "-m", "cefrlp", "bench", "cefr-lp", "--no-cache", "--ranker", ranker]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    floor, ours = seconds("random"), seconds("context2vec+dmse")
    print(f"context2vec+dmse: {ours:.1f} s, {ours / floor:.1f} times random's {floor:.1f} s")
