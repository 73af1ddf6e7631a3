"""LS-SE and LS-CIC, in the three files that Melamud et al. (2015) prepared.

    NAME.preprocessed   bright.a <tab> 1 <tab> index <tab> tokens
    NAME.gold           bright.a 1 :: intelligent 3;clever 3;
    NAME.candidates     bright.a::intelligent;clever;luminous

Every target of one lemma and part of speech has the same pool of candidates.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import ftfy

from cefrlp import limits, treebank
from cefrlp.errors import InputError
from cefrlp.files.archives import is_litter
from cefrlp.files.tables import Row
from cefrlp.files.text import read_lines
from cefrlp.records import Candidate, Dataset, PooledTarget, Pos, Target

SINGLE_WORDS = "single words"

_LAST_TRIAL_ID = 300
_POS = {"n": Pos.NOUN, "v": Pos.VERB, "a": Pos.ADJECTIVE, "j": Pos.ADJECTIVE, "r": Pos.ADVERB}
# `bar.n.v` is a context of `bar.n` in which the word turned out to be a verb.
_KEY = re.compile(r"(.+?)(?:\.[nvajr])?\.([nvajr])", re.IGNORECASE)
_COUNT = re.compile(r"[0-9]{1,9}(\.[0-9]{1,20})?")

_Gold = dict[str, dict[str, float]]


def is_multiword(word: str) -> bool:
    """The reference scorer's rule, under which even a trailing space makes a phrase."""
    return " " in word or "-" in word


def read_published(name: str, *, all_candidates: bool) -> Dataset:
    from cefrlp.resources import fetch

    family = "ls-se" if name.startswith("ls-se") else "ls-cic"
    contexts, gold, pools = (fetch(f"{family}-{p}") for p in ("contexts", "gold", "candidates"))
    dataset = _read(name, contexts, gold, pools, all_candidates)
    if name == family:
        return dataset
    if family == "ls-se":
        dev = {str(number) for number in range(1, _LAST_TRIAL_ID + 1)}
    else:
        dev = {line.split("\t")[1] for _, line in _lines(fetch("ls-cic-dev-contexts"))}
    in_dev = not name.endswith("-test")
    targets = tuple(t for t in dataset if (t.id in dev) == in_dev)
    return replace(dataset, targets=targets, partial=True)


def read(path: Path, *, all_candidates: bool = False) -> Dataset:
    """The dataset in a folder, or the one of which `path` is a file."""
    if path.is_dir():
        if len(found := files_in(path, ".preprocessed")) != 1:
            names = ", ".join(file.name for file in found)
            problem = f"it holds {len(found)} datasets; give one of its files: {names}."
            raise InputError(path, problem if found else "one .preprocessed file is needed here.")
        path = found[0]
    contexts, gold, pools = (_partner(path, s) for s in (".preprocessed", ".gold", ".candidates"))
    return _read(contexts.stem, contexts, gold, pools, all_candidates)


def files_in(folder: Path, suffix: str) -> list[Path]:
    return sorted(path for path in folder.glob(f"*{suffix}") if not is_litter(path.name))


def _partner(path: Path, suffix: str) -> Path:
    """The file whose name is most alike, as `lst.gold.candidates` is to `lst_all.gold`."""
    files = files_in(path.parent, suffix)
    starts = list(accumulate(f"{path.stem}/"))
    alike = {file: sum(map(f"{file.stem}/".startswith, starts)) for file in files}
    found = [file for file in files if alike[file] == max(alike.values())]
    if len(found) != 1:
        problem = f"one {suffix} file is needed beside it, and there are {len(found)}."
        raise InputError(path, f"{problem} Give each dataset's three files the same name.")
    return found[0]


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path, mixed=True), 1):
        if line.strip():
            yield number, unicodedata.normalize("NFC", line.strip())


def _read(name: str, contexts: Path, gold: Path, pools: Path, all_candidates: bool) -> Dataset:
    weights = _read_gold(gold, all_candidates)
    offered = _read_pools(pools, all_candidates)
    targets: dict[str, Target] = {}
    for number, line in _lines(contexts):
        cells = [cell.strip(" ") for cell in line.split("\t")]
        if len(cells) != 4 or not (key := _KEY.fullmatch(cells[0])):
            problem = "a context is four cells between tabs: lemma.pos, id, index and sentence."
            raise InputError(contexts, problem, number)
        name_of_pool = ".".join(cells[0].split(".")[:2])
        row = Row(contexts, number, {"id": cells[1], "index": cells[2]})
        id, index, sentence = row.id("id"), row.id("index"), cells[3]
        if len(sentence) > limits.SENTENCE_CHARACTERS:
            problem = (
                f"the sentence is over the limit of {limits.SENTENCE_CHARACTERS:,} characters."
            )
            raise InputError(contexts, problem, number)
        tokens, text, spans = _sentence(sentence)
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(tokens):
            problem = f"the index is {index!r}; it must be from 0 to {len(tokens) - 1}."
            raise InputError(contexts, problem, number)
        if id in targets:
            raise InputError(contexts, f"the id {id!r} is used twice; remove one.", number)
        if (pool := offered.get(cells[0], offered.get(name_of_pool))) is None:
            raise InputError(pools, f"no line gives the candidates of {name_of_pool!r}; add one.")
        # Candidates without weight are most of LS-CIC, and their records are shared.
        candidates = dict(pool)
        unranked = weights.get(id, {}).pop("", 0.0)
        for word, weight in weights.get(id, {}).items():
            if word not in pool:
                problem = f"{name_of_pool!r} lacks {word!r}, which is gold for target {id}; add it."
                raise InputError(pools, problem)
            candidates[word] = Candidate(word=word, weight=weight)
        start, end = spans[int(index)]
        targets[id] = PooledTarget(
            id=id,
            lemma=key[1],
            pos=_POS[key[2].lower()],
            tokens=tokens,
            index=int(index),
            text=text,
            start=start,
            end=end,
            candidates=tuple(candidates.values()),
            unranked_weight=unranked,
        )
    if not targets:
        raise InputError(contexts, "there are no contexts in this file.")
    checksum = hashlib.sha256()
    for path in (contexts, gold, pools):
        checksum.update("\n".join(line for _, line in _lines(path)).encode())
    return Dataset(
        name=name,
        targets=tuple(targets.values()),
        checksum=checksum.hexdigest(),
        protocol="all candidates" if all_candidates else SINGLE_WORDS,
        format="lexsub",
    )


def _read_gold(path: Path, all_candidates: bool) -> _Gold:
    gold: _Gold = {}
    for number, line in _lines(path):
        head, mark, entries = line.partition("::")
        id = head.strip().rpartition(" ")[2]
        if not mark:
            raise InputError(path, "a gold line reads: bright.a 1 :: clever 3;smart 1;", number)
        if id in gold:
            raise InputError(path, f"target {id} has a second line; remove one.", number)
        gold[id] = {}
        for entry in filter(None, entries.strip().split(";")):
            word, _, count = entry.rpartition(" ")
            if not _COUNT.fullmatch(count):
                raise InputError(path, f"{entry!r} must be a word, a space and a count.", number)
            if all_candidates or not is_multiword(word):
                gold[id][word] = float(count)
    if not gold:
        raise InputError(path, "there are no gold substitutes in this file.")
    return gold


def _read_pools(path: Path, all_candidates: bool) -> dict[str, dict[str, Candidate]]:
    pools: dict[str, dict[str, Candidate]] = {}
    for number, line in _lines(path):
        key, mark, words = line.partition("::")
        if not mark:
            raise InputError(path, "a line of candidates reads: bright.a::clever;smart", number)
        if (key := key.strip()) in pools:
            raise InputError(path, f"{key!r} has a second line; join the two.", number)
        pools[key] = {
            word: Candidate(word=word, weight=0.0)
            for word in words.split(";")
            if word and (all_candidates or not is_multiword(word))
        }
    return pools


@lru_cache(maxsize=1)  # the targets of one sentence follow each other
def _sentence(sentence: str) -> tuple[tuple[str, ...], str, list[tuple[int, int]]]:
    tokens = treebank.escape(map(_mended, sentence.split(" ")))
    return tokens, *treebank.detokenise(tokens)


def _mended(token: str) -> str:
    """A token without the entities and garbled letters that LS-SE's web pages left in it."""
    if token.isascii() and token.isalnum():
        return token
    return "".join(ftfy.fix_text(token, unescape_html=True, uncurl_quotes=False).split()) or "_"
