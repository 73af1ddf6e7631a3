"""WordNet 3.0's database, read into an index: its synsets, and each word's senses."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from cefrlp.records import Pos
from cefrlp.resources import fetch
from cefrlp.resources.indexes import Arrays, Lookup, Strings, load_index

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_KEY_LETTERS = dict(zip("12345", "nvara", strict=True))
_POS = {"n": Pos.NOUN, "v": Pos.VERB, "a": Pos.ADJECTIVE, "r": Pos.ADVERB}
_COLUMN = {pos: n for n, pos in enumerate(Pos)}
_UNKNOWN = (0,) * 2 * len(Pos)
# The pointers that are kept: those between whole synsets, and those between two of their words.
_BETWEEN_SYNSETS, _BETWEEN_WORDS = ("@", "~", "&", "^", "$", ";u", ";c"), ("+", "!")
_POSITION = re.compile(r"\([a-z]+\)$")  # as in "galore(ip)"
_EXAMPLE = re.compile(r'"(.*?)"')


class _Record(NamedTuple):
    pos: str
    lexname: str
    words: tuple[str, ...]
    pointers: str
    gloss: str


class Synset(int):
    """A sense, by its number in the index. The methods have the names that nltk gives them."""

    __slots__ = ()

    def pos(self) -> str:
        """WordNet's letter: n, v, a, r, or s for an adjective that is a satellite of another."""
        return _record(self).pos

    def lexname(self) -> str:
        return _record(self).lexname

    def words(self) -> tuple[str, ...]:
        return _record(self).words

    def definition(self) -> str:
        return _EXAMPLE.sub("", _record(self).gloss).strip().strip("; ")

    def examples(self) -> list[str]:
        return _EXAMPLE.findall(_record(self).gloss)

    def hypernyms(self) -> list[Synset]:
        return self._linked("@")

    def hyponyms(self) -> list[Synset]:
        return self._linked("~")

    def similar_tos(self) -> list[Synset]:
        return self._linked("&")

    def also_sees(self) -> list[Synset]:
        return self._linked("^")

    def verb_groups(self) -> list[Synset]:
        return self._linked("$")

    def usage_domains(self) -> list[Synset]:
        return self._linked(";u")

    def topic_domains(self) -> list[Synset]:
        return self._linked(";c")

    def derived(self) -> list[Synset]:
        """The senses that have a word made from one of this sense's, or the reverse."""
        return self._linked("+")

    def opposites(self) -> list[Synset]:
        return self._linked("!")

    def _linked(self, pointer: str) -> list[Synset]:
        return _pointers(self).get(pointer, [])


@cache
def lemma_names(pos: Pos) -> frozenset[str]:
    """In lower case, with spaces between the words of a phrase."""
    return frozenset(_index().names[_COLUMN[pos]].split("\n"))


def every_synset() -> Iterator[Synset]:
    return map(Synset, range(len(_index().synsets)))


def senses(word: str, pos: Pos, *, names: bool = True) -> list[tuple[Synset, int]]:
    """A word's senses in WordNet's order, each with how often it is tagged in SemCor.

    `names` are those in which WordNet spells it with a capital.
    """
    if not (found := _index().senses.get(f"{pos} {word}")):
        return []
    listed = map(str.split, found.split(","))
    return [(Synset(n), int(count)) for n, count, *is_name in listed if names or not is_name]


def sense_keys(word: str, pos: Pos) -> list[str]:
    """The key of each of `senses`, which unlike a synset's number is the same in every copy."""
    ends = (_index().keys.get(f"{pos} {word}") or "").split()
    return [f"{word.replace(' ', '_')}%{end}" for end in ends]


def lemma_of_key(sense_key: str) -> tuple[str, Pos]:
    lemma, _, sense = sense_key.partition("%")
    return lemma.replace("_", " "), _POS[_KEY_LETTERS[sense[0]]]


def is_listed(word: str, pos: Pos) -> bool:
    return bool(_counts(word)[len(_COLUMN) + _COLUMN[pos]])


def tagged_count(word: str, pos: Pos) -> int:
    """How often the lemma is tagged in SemCor as this part of speech."""
    return _counts(word)[_COLUMN[pos]]


def pos_share(word: str, pos: Pos) -> float:
    """How much of the word's use is as this part of speech. Being listed counts as one use."""
    counts = _counts(word)
    return sum(counts[_COLUMN[pos] :: len(_COLUMN)]) / (sum(counts) or 1)


@lru_cache(maxsize=2**17)
def _counts(word: str) -> tuple[int, ...]:
    """Its tagged uses as each part of speech, and then whether it is listed as each."""
    found = _index().counts.get(word)
    return tuple(map(int, found.split())) if found else _UNKNOWN


@cache
def _record(synset: Synset) -> _Record:
    pos, lexname, words, pointers, gloss = _index().synsets[synset].split("\t")
    return _Record(pos, lexname, tuple(words.split("|")), pointers, gloss)


@cache
def _pointers(synset: Synset) -> dict[str, list[Synset]]:
    linked: dict[str, list[Synset]] = {}
    fields = _record(synset).pointers.split()
    for pointer, number in zip(fields[::2], fields[1::2], strict=True):
        linked.setdefault(pointer, []).append(Synset(number))
    return linked


class _Index(NamedTuple):
    synsets: Strings
    names: Strings
    senses: Lookup
    keys: Lookup
    counts: Lookup


@cache
def _index() -> _Index:
    folder = fetch("wordnet")
    names = ("lexnames", "index.sense", "cntlist.rev", *(f"data.{n}" for n in _FILES.values()))
    arrays = load_index("wordnet", [folder / name for name in names], lambda: _build(folder))
    return _Index(
        Strings(arrays, "synsets"),
        Strings(arrays, "names"),
        Lookup(arrays, "senses"),
        Lookup(arrays, "keys"),
        Lookup(arrays, "counts"),
    )


def _build(folder: Path) -> Arrays:
    lines = {
        letter + line[:8]: line
        for letter, name in _FILES.items()
        for line in _lines(folder / f"data.{name}")
    }
    numbers = {offset: n for n, offset in enumerate(lines)}
    lexnames = [line.split()[1] for line in _lines(folder / "lexnames")]
    packed = [_packed(line, numbers, lexnames) for line in lines.values()]
    by_key, by_lemma = {}, Counter[str]()
    for key, _, count in map(str.split, _lines(folder / "cntlist.rev")):
        by_key[key] = count
        by_lemma[_lemma_of_key(key)[0]] += int(count)
    ranked = defaultdict(list)
    for key, offset, rank, _ in map(str.split, _lines(folder / "index.sense")):
        lemma, letter = _lemma_of_key(key)
        is_name = lemma[2:] not in packed[n := numbers[letter + offset]].split("\t")[2].split("|")
        sense = f"{n} {by_key.get(key, 0)}{' name' * is_name}"
        ranked[lemma].append((int(rank), sense, key.partition("%")[2]))
    listed = {lemma: ",".join(s[1] for s in sorted(found)) for lemma, found in ranked.items()}
    keys = {lemma: " ".join(s[2] for s in sorted(found)) for lemma, found in ranked.items()}
    names = ("\n".join(key[2:] for key in ranked if key[0] == pos.value) for pos in Pos)
    counts = {}
    for word in {lemma[2:] for lemma in (*ranked, *by_lemma)}:
        own = [f"{pos} {word}" for pos in _COLUMN]
        row = [by_lemma[lemma] for lemma in own] + [int(lemma in ranked) for lemma in own]
        counts[word] = " ".join(map(str, row))
    return (
        Strings.arrays("synsets", packed)
        | Strings.arrays("names", names)
        | Lookup.arrays("senses", listed)
        | Lookup.arrays("keys", keys)
        | Lookup.arrays("counts", counts)
    )


def _lines(path: Path) -> Iterator[str]:
    """Without the licence, whose lines are indented."""
    return (line for line in path.read_text(encoding="utf-8").splitlines() if line[:1].strip())


def _lemma_of_key(sense_key: str) -> tuple[str, str]:
    """The key that the index has for a sense's lemma, and the letter of the sense's file."""
    lemma, pos = lemma_of_key(sense_key)
    return f"{pos} {lemma}", _KEY_LETTERS[sense_key.partition("%")[2][0]]


def _packed(line: str, numbers: dict[str, int], lexnames: list[str]) -> str:
    """A line of a data file (see WordNet's wndb manual page) as `_record` reads it."""
    head, _, gloss = line.partition("|")
    _, lexname, pos, count, *fields = head.split()
    end = 2 * int(count, 16)
    words = "|".join(_POSITION.sub("", word) for word in fields[:end:2]).replace("_", " ")
    pointers = []
    for n in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
        pointer, offset, letter, between = fields[n : n + 4]
        if pointer in (_BETWEEN_SYNSETS if between == "0000" else _BETWEEN_WORDS):
            pointers.append(f"{pointer} {numbers[letter.replace('s', 'a') + offset]}")
    return "\t".join((pos, lexnames[int(lexname)], words, " ".join(pointers), gloss.strip()))
