"""Small datasets for tests of scoring."""

from cefrlp.records import Candidate, Dataset, Pos, Target


def target(id, weights, *, lemma="big", pos=Pos.ADJECTIVE, tokens=None, **fields):
    candidates = tuple(Candidate(word=word, weight=weight) for word, weight in weights.items())
    tokens = tokens or ["a", lemma, "house", "."]
    fields = {"candidates": candidates} | fields
    return Target.from_tokens(tokens, 1, id=str(id), lemma=lemma, pos=pos, **fields)


def dataset(*targets, name="made", **fields):
    return Dataset(name=name, targets=tuple(targets), **fields)


def alphabetical(target):
    words = sorted(candidate.word for candidate in target.candidates)
    return [-words.index(candidate.word) for candidate in target.candidates]


def write_predictions(path, data, function=alphabetical):
    from cefrlp.files.table_writer import write_table

    rows = (
        {"target": t.id, "candidate": c.word, "score": score}
        for t in data
        for c, score in zip(t.candidates, function(t), strict=True)
    )
    write_table(path, ["target", "candidate", "score"], rows)
    return path
