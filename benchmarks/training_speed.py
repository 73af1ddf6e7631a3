"""Tokens/s at the paper's size and objective, beside a plain port and the matrix product.

    python benchmarks/training_speed.py [CORPUS]

Without a prepared corpus it makes one up. The contestants take turns, so drift hits all alike.
"""

import sys
import tempfile
import time
from pathlib import Path

import torch
from training_port import PlainPort

from cefrlp.model.corpus.prepared import PreparedCorpus
from cefrlp.model.devices import has_fast_bfloat16, keep_freed_memory
from cefrlp.model.networks.sizes import Architecture
from cefrlp.model.training.gpu_check import made_up_corpus
from cefrlp.model.training.hardware import Hardware
from cefrlp.model.training.presets import SCHEDULES, SIZES, Preset
from cefrlp.model.training.stages import pretraining

CPU, PAPER, SIDE = torch.device("cpu"), SIZES[Preset.PAPER], 2048
ROUNDS, SECONDS = 3, 2
WEIGHTS = 8 * PAPER.lstm * (PAPER.embedding + PAPER.lstm) + PAPER.mlp * (
    2 * PAPER.lstm + PAPER.target
)
FLOP_A_TOKEN = 6 * WEIGHTS  # a multiply and an add, once forwards and twice backwards


def products(dtype):
    """Yields the tokens that each matrix product's arithmetic would pay for."""
    left, right, out = (torch.randn(SIDE, SIDE).to(dtype) for _ in range(3))
    while True:
        torch.mm(left, right, out=out)
        yield 2 * SIDE**3 / FLOP_A_TOKEN


def ours(corpus, *, bfloat16):
    hardware = Hardware(CPU, bfloat16)
    trainer = pretraining(
        corpus, Architecture.CONTEXT2VEC, PAPER, SCHEDULES[Preset.PAPER], hardware
    )
    for batch in trainer.remaining():
        trainer.step(batch)
        yield batch.tokens


def race(contestants):
    totals = {name: [0, 0] for name in contestants}
    for steps in contestants.values():
        next(steps), next(steps)
    for _ in range(ROUNDS):
        for name, steps in contestants.items():
            start = time.perf_counter()
            while (seconds := time.perf_counter() - start) < SECONDS:
                totals[name][0] += next(steps)
            totals[name][1] += seconds
    return {name: tokens / seconds for name, (tokens, seconds) in totals.items()}


def main(corpus):
    keep_freed_memory()  # it holds for the whole process, so the port gains by it too
    contestants = {
        "float32 matrix product": products(torch.float32),
        "float32 plain port": PlainPort(corpus, PAPER).steps(),
        "float32 trainer": ours(corpus, bfloat16=False),
    }
    if has_fast_bfloat16(CPU):
        contestants["bfloat16 matrix product"] = products(torch.bfloat16)
        contestants["bfloat16 trainer"] = ours(corpus, bfloat16=True)
    speeds = race(contestants)
    print(f"{torch.get_num_threads()} threads, {FLOP_A_TOKEN / 1e6:.0f} MFLOP a token")
    for name, speed in speeds.items():
        limit = speeds[f"{name.split()[0]} matrix product"]
        print(
            f"{name:24} {speed:7,.0f} tokens/s {speed * FLOP_A_TOKEN / 1e9:4.0f} GFLOP/s "
            f"{speed / limit:5.0%} of its product {speed / speeds['float32 plain port']:4.1f} ports"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            main(PreparedCorpus(sys.argv[1]))
        else:
            main(made_up_corpus(Path(scratch, "corpus"), words=40_000, tokens=1_000_000))
