"""How `bench` grows with the dataset: three rankers, their intervals, breakdowns and tests.

Usage: python benchmarks/bench_scale.py [TARGETS...]
"""

import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from cefrlp.analysis import bench
from cefrlp.records import Candidate, Dataset, Label, Level, Pos, Target


def made(size: int) -> Dataset:
    """Like CEFR-LP: 16 candidates a target, four labels each, and four targets a lemma."""
    draw = random.Random(0)
    labels = [tuple(draw.choices(list(Label), k=4)) for _ in range(100)]
    words = [f"word{number}" for number in range(5000)]
    targets = (
        Target.from_tokens(
            ["a", "word", "."],
            1,
            id=str(number),
            lemma=f"lemma{number // 4}",
            pos=draw.choice(list(Pos)),
            level=draw.choice(list(Level)),
            candidates=tuple(
                Candidate(word=word, weight=sum(given), labels=given)
                for word, given in zip(draw.sample(words, 16), draw.sample(labels, 16), strict=True)
            ),
        )
        for number in range(size)
    )
    return Dataset(name="made", targets=tuple(targets))


def measured(size: int) -> tuple[float, float]:
    """CPU seconds of `bench`, and the process's peak memory in MB, the dataset included."""
    dataset = made(size)
    rankers = {
        "random": "random",
        "frequency": "frequency",
        "short": lambda t: [-len(c.word) for c in t.candidates],
    }
    start = time.process_time()
    bench(dataset, rankers, thesaurus=False)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (1_000, 10_000, 100_000)):
        with ProcessPoolExecutor(1) as pool:
            seconds, memory = pool.submit(measured, size).result()
        each = 1e3 * seconds / size
        print(f"{size:>7,} targets: {seconds:5.1f} s ({each:.2f} ms each), {memory:.0f} MB")
