"""Distils `encoder` into one small encoder, and scores that on LS-SE trial. It is not shipped.

    python benchmarks/distilling.py [--targets 900] [--epochs 2]

The student is all-MiniLM-L6-v2 on the fast path, with a tenth of the teacher's work for a piece.
Its score is a weighted sum of its layers' cosines and the thesaurus's log-odds. First those
weights learn the teacher's scores for targets of LS-CIC dev, and then its layers do too.
"""

import argparse

import numpy as np
import torch

from cefrlp.candidates import thesaurus
from cefrlp.datasets.loading import load, sample
from cefrlp.language import substitute
from cefrlp.model.encoder.combiner import Combiner
from cefrlp.model.encoder.floats import FloatLayers
from cefrlp.model.encoder.published import FILES, fetched
from cefrlp.model.encoder.reader import Reader
from cefrlp.scoring.running import measure_targets

STUDENT, DEPTH = "sentence-transformers/all-MiniLM-L6-v2", 6


class Recorder:
    """Stands for the layers, and keeps what they are asked to run."""

    relative_bias = None

    def __init__(self):
        self.runs = []

    def run(self, run, memory, depth):
        self.runs.append(run)
        return np.zeros((depth + 1, len(run.ids), 1), np.float32), []


class Student:
    def __init__(self, folder):
        self.reader = Reader(folder, DEPTH, "cpu")
        self.layers = FloatLayers(folder, DEPTH, torch.device("cpu"))
        self.weights = [
            part.requires_grad_() for pair in self.layers.affines.values() for part in pair
        ]

    def lesson(self, target):
        self.reader.network.layers = recorder = Recorder()
        sentences = self.reader.read(self.reader.places([target]))
        [span] = sentences.spans
        placed = (substitute(target, candidate.word) for candidate in target.candidates)
        inserts = [self.reader.insert(span, target, each) for each in placed]
        self.reader.network.read_inserts(sentences.reading, inserts, DEPTH)
        known = thesaurus.evidence_on(target)[:, -1]
        return recorder.runs, span, inserts, torch.from_numpy(known)

    def features(self, lesson):
        (sentence, *runs), (_, start, stop), inserts, known = lesson
        states_of = FloatLayers.states.__wrapped__  # with gradients
        states, memory = states_of(self.layers, sentence, (), DEPTH)
        pieces = torch.cat([states_of(self.layers, run, memory, DEPTH)[0] for run in runs], 1)
        means, end = torch.zeros(len(inserts), pieces.shape[1]), 0
        for row, insert in zip(means, inserts, strict=True):
            end += len(insert.ids)
            row[end - insert.word : end] = 1 / insert.word
        own = states[:, start:stop].mean(1, keepdim=True)
        rows = torch.column_stack([torch.cosine_similarity(own, means @ pieces, dim=2).T, known])
        return rows - rows.mean(0)


def distil(folder, targets, marks, test, epochs):
    student = Student(folder)
    lessons, exam = [*map(student.lesson, targets)], [*map(student.lesson, test)]
    marks = [torch.tensor(own) - np.mean(own) for own in marks]

    @torch.no_grad()
    def report(stage):
        scores = [(student.features(lesson) @ head).tolist() for lesson in exam]
        print(f"{stage}: GAP {np.nanmean(measure_targets(test, scores).gap):.1f}", flush=True)

    with torch.no_grad():
        rows = torch.vstack([student.features(lesson) for lesson in lessons[:200]])
    ridge = rows.T @ rows + torch.eye(rows.shape[1])
    head = torch.linalg.solve(ridge, rows.T @ torch.cat(marks[:200])).requires_grad_()
    report("With its layers as they are")
    groups = [{"params": student.weights}, {"params": [head], "lr": 1e-2}]
    optimiser = torch.optim.Adam(groups, 1e-4, fused=True)
    for epoch in range(epochs):
        for step, n in enumerate(np.random.default_rng(epoch).permutation(len(lessons)), 1):
            (student.features(lessons[n]) @ head - marks[n]).square().mean().backward()
            if step % 8 == 0:
                optimiser.step()
                optimiser.zero_grad()
        report(f"After epoch {epoch + 1}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", type=int, default=900)
    parser.add_argument("--epochs", type=int, default=2)
    options = parser.parse_args()
    targets = sample(load("ls-cic-dev"), options.targets).targets
    marks, test = Combiner().score(targets), load("ls-se-trial").targets
    distil(fetched(STUDENT, FILES), targets, marks, test, options.epochs)


if __name__ == "__main__":
    main()
