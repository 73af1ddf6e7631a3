"""Trains cefrlp/lexicon/vectors.safetensors, one of the candidate scorer's kinds of evidence.

    python benchmarks/train_vectors.py    # needs the [model] extra; about 5 minutes on one core

Each word learns to pick out the neighbours that three public encoders give it, so the vectors are
small and no encoder is needed to offer candidates. No labelled data is used.
"""

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer
from wordfreq import zipf_frequency

from cefrlp.lexicon.vectors import VECTORS
from cefrlp.lexicon.wordnet import lemma_names
from cefrlp.progress import notice
from cefrlp.records import Pos

INPUT_TEACHERS = ("sentence-transformers/all-mpnet-base-v2", "FacebookAI/roberta-base")
ENCODING_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
RAREST = 2.2  # Zipf frequency
SIZE, NEIGHBOURS, EPOCHS, BATCH = 96, 150, 6, 256


def input_embeddings(name, words):
    """Zero for a word that the encoder cuts into pieces: their mean reflects only spelling."""
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight
    spaced = [f" {word}" for word in words]
    pieces = AutoTokenizer.from_pretrained(name)(spaced, add_special_tokens=False)["input_ids"]
    whole = torch.tensor([len(ids) == 1 for ids in pieces])
    vectors = table[[ids[0] for ids in pieces]]
    return normalize(vectors - vectors[whole].mean(0)) * whole[:, None]


def encodings(name, words):
    model, pieces = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)(words)
    lengths = torch.tensor([len(ids) for ids in pieces["input_ids"]])
    vectors = torch.zeros(len(words), model.config.hidden_size)
    for length in lengths.unique():
        for batch in (lengths == length).nonzero()[:, 0].split(BATCH):
            ids = torch.tensor([pieces["input_ids"][n] for n in batch])
            vectors[batch] = model(ids).last_hidden_state.mean(1)
    return normalize(vectors - vectors.mean(0))


def neighbours(teachers):
    """Each word's nearest, by the mean standardised cosine of the teachers that know both."""
    known = torch.stack([teacher.any(1) for teacher in teachers], 1).float()
    sample = [teacher[teacher.any(1)][::10] for teacher in teachers]
    scaled = [t / (s[::2] @ s[1::2].T).std().sqrt() for t, s in zip(teachers, sample, strict=True)]
    joined, values, ids = torch.hstack(scaled), [], []
    for batch in torch.arange(len(joined)).split(BATCH):
        scores = joined[batch] @ joined.T / (known[batch] @ known.T) ** 0.75
        scores[torch.arange(len(batch)), batch] = -torch.inf
        best = scores.topk(NEIGHBOURS)
        values.append(best.values)
        ids.append(best.indices)
    values = torch.vstack(values)
    return (values / values.std(1, keepdim=True) * 0.8).softmax(1), torch.vstack(ids), joined


def train(chances, ids, start):
    vectors = normalize(start).requires_grad_()
    optimiser = torch.optim.Adam([vectors], lr=0.01)
    steps = EPOCHS * -(-len(ids) // BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, steps)
    for epoch in range(EPOCHS):
        for batch in torch.randperm(len(ids)).split(BATCH):
            unit = normalize(vectors)
            scores = (14 * unit[batch]) @ unit.T
            scores[torch.arange(len(batch)), batch] = -100
            loss = -(scores.log_softmax(1).gather(1, ids[batch]) * chances[batch]).sum(1).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        notice(f"epoch {epoch + 1}: loss {loss.item():.3f}")
    return normalize(vectors).detach().numpy()


def main():
    torch.manual_seed(0)
    names = {word for pos in Pos for word in lemma_names(pos) if word.isalpha()}
    words = sorted(word for word in names if zipf_frequency(word, "en") >= RAREST)
    with torch.no_grad():
        teachers = [input_embeddings(name, words) for name in INPUT_TEACHERS]
        chances, ids, joined = neighbours([*teachers, encodings(ENCODING_TEACHER, words)])
        start = joined @ torch.pca_lowrank(joined, SIZE)[2]
    vectors = train(chances, ids, start)
    # Only directions matter, and 31 steps a side lose nothing and compress well.
    small = np.rint(vectors / np.abs(vectors).max(1, keepdims=True) * 31).astype(np.int8)
    stored = {"words": np.frombuffer(" ".join(words).encode(), np.uint8), "vectors": small}
    save_file(stored, VECTORS)
    print(f"{len(words):,} words in {VECTORS.stat().st_size / 2**20:.1f} MiB")


if __name__ == "__main__":
    main()
