"""How many of CEFR-LP's candidates with weight 4 or more the default candidates hold.

python benchmarks/candidate_recall.py
"""

import cefrlp
from cefrlp.lexicon.lexicon import Lexicon
from cefrlp.records import Pos


def report(name, targets, lexicon, most):
    offered = [{c.word for c in lexicon.candidates(t.lemma, t.pos, most)} for t in targets]
    held = [
        candidate.word in words
        for target, words in zip(targets, offered, strict=True)
        for candidate in target.candidates
        if candidate.weight >= 4
    ]
    recall, length = sum(held) / len(held), sum(map(len, offered)) / len(targets)
    print(f"{name}, best {most}: {recall:.1%} of {len(held):,}, in lists of {length:.1f}")


def main():
    targets, lexicon = cefrlp.load("cefr-lp").targets, Lexicon()
    for most in (10, 16, 30):
        report("all", targets, lexicon, most)
    for pos in Pos:
        report(pos.name.lower(), [t for t in targets if t.pos is pos], lexicon, 30)


if __name__ == "__main__":
    main()
