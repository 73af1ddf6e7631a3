"""Substitute and compare, beside a plain float32 loop over the same encoder, on LS-SE trial.

    python benchmarks/encoder_speed.py

The loop reads each target's sentences as one batch through the whole model, with the same window.
"""

import time

import numpy as np
import torch

from cefrlp.datasets.loading import load
from cefrlp.model.encoder.checkpoints import load_encoder
from cefrlp.model.encoder.comparing import Comparer, cosines, middle_layers
from cefrlp.model.encoder.passages import model_inputs, passages_of
from cefrlp.model.encoder.published import ENCODER
from cefrlp.scoring.lookup import as_ranker, find_ranker
from cefrlp.scoring.running import target_gaps


def plain_loop():
    checkpoint = load_encoder(ENCODER, torch.float32)
    model, tokeniser = checkpoint.model, checkpoint.tokeniser

    @torch.inference_mode()
    def score(target):
        passages = passages_of(target, tokeniser, Comparer.window)
        inputs = model_inputs([passage.ids for passage in passages], tokeniser, model.device)
        read = model(**inputs, output_hidden_states=True).hidden_states
        states = torch.stack([read[n] for n in middle_layers(model.config.num_hidden_layers)], 2)
        return cosines([s[p.span].mean(0) for s, p in zip(states, passages, strict=True)])

    return as_ranker(score)


def main():
    targets, results = load("ls-se-trial").targets, {}
    rankers = {name: find_ranker(name) for name in ("encoder:exact", "encoder:compare")}
    for name, ranker in {"plain loop": plain_loop(), **rankers}.items():
        start = time.perf_counter()
        gap = np.nanmean(target_gaps(ranker, targets))
        results[name] = gap, (seconds := time.perf_counter() - start)
        plain_gap, plain_seconds = results["plain loop"]
        print(
            f"{name:16} {seconds:6.1f} s, {plain_seconds / seconds:4.1f} times as fast; "
            f"GAP {gap:.2f} ({gap - plain_gap:+.2f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
