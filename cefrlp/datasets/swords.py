"""Swords (Lee et al., 2021): JSON, plain or gzipped.

A weight is the share of `TRUE` among the labels that are not `UNSURE`. Substitutes are kept as
given; `scoring.schemes.swords` lemmatises and merges them as Swords' own scorer does.
"""

import gzip
import hashlib
import io
import json
import re
import zlib
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from cefrlp import limits, treebank
from cefrlp.errors import InputError
from cefrlp.files.text import check_file, decode_lines
from cefrlp.records import Dataset, Pos, Target, VotedCandidate

_Model = TypeVar("_Model", bound=BaseModel)

_MOST_BYTES = 256 * 2**20
_POS = {
    "NOUN": Pos.NOUN,
    "PROPN": Pos.NOUN,
    "VERB": Pos.VERB,
    "AUX": Pos.VERB,
    "ADJ": Pos.ADJECTIVE,
    "ADV": Pos.ADVERB,
}
_TOKEN = re.compile(
    r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|\d+(?:[.,]\d+)+|\w+(?:-\w+)*|\.{3}|--|\S"
)
# A full stop after an initial or a short capitalised word ("Mr.", "Inc.") ends no sentence.
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})[.!?]+["”’)]* (?=["“‘(]*[A-Z])"""
)


class _Context(BaseModel):
    context: str = Field(max_length=3 * limits.SENTENCE_CHARACTERS)


class _Extra(BaseModel):
    coinco_lemma: str | None = None


class _Target(BaseModel):
    context_id: str
    target: str = Field(pattern=r"^\S(.*\S)?$")
    offset: int = Field(ge=0)
    pos: str
    extra: _Extra | None = None


class _Substitute(BaseModel):
    target_id: str
    substitute: str


class _File(BaseModel):
    contexts: dict[str, _Context]
    targets: dict[str, _Target] = Field(min_length=1)
    substitutes: dict[str, _Substitute]
    substitute_labels: dict[
        str, list[Literal["TRUE", "TRUE_IMPLICIT", "FALSE", "FALSE_IMPLICIT", "UNSURE"]]
    ]


def read(path: Path) -> Dataset:
    file = read_json(path, _File, "Swords file")
    labels: dict[str, dict[str, list[str]]] = {id: {} for id in file.targets}
    for id, substitute in file.substitutes.items():
        if substitute.target_id not in labels or id not in file.substitute_labels:
            raise InputError(path, f"the substitute {id!r} lacks its target or its labels.")
        given = labels[substitute.target_id].setdefault(substitute.substitute, [])
        given += (label for label in file.substitute_labels[id] if label != "UNSURE")
    return Dataset(
        name=path.name.removesuffix(".gz").removesuffix(".json"),
        targets=tuple(_target(path, file, id, labels[id]) for id in file.targets),
        checksum=hashlib.sha256(json.dumps(file.model_dump(), sort_keys=True).encode()).hexdigest(),
        protocol="strings as given",
        format="swords",
    )


def read_json(path: Path, model: type[_Model], kind: str) -> _Model:
    check_file(path, _MOST_BYTES)
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(path, f"this is not a whole gzip file ({error}).") from None
        if len(data) > _MOST_BYTES:
            raise InputError(path, f"it unpacks to over its limit of {_MOST_BYTES >> 20} MiB.")
    try:
        # Swords is published as one line of ASCII, which may pass the limit on a line's length.
        is_plain = data.isascii() and b"\0" not in data
        text = data if is_plain else "".join(decode_lines(io.BytesIO(data), path))
        return model.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"{part}: " for part in problem["loc"])
        raise InputError(path, f"this is not a {kind} ({place}{problem['msg']}).") from None


def _target(path: Path, file: _File, id: str, labels: dict[str, list[str]]) -> Target:
    target = file.targets[id]
    context = file.contexts.get(target.context_id)
    if not context or not context.context.startswith(target.target, target.offset):
        raise InputError(path, f"{target.target!r} of {id!r} is not at its offset in its context.")
    if target.pos not in _POS:
        raise InputError(path, f"{id!r} is a {target.pos!r}, not one of {', '.join(_POS)}.")
    sides = context.context[: target.offset], context.context[target.offset + len(target.target) :]
    left, right = (re.sub(r"\s+", " ", side) for side in sides)
    left, word = left.lstrip(), target.target
    whole, start, end = left + word + right.rstrip(), len(left), len(left) + len(word)
    cuts = [0, *(m.end() for m in _SENTENCE_END.finditer(whole) if not start < m.end() < end)]
    sentences = [whole[a:b].rstrip() for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
    own = sum(cut <= start for cut in cuts) - 1
    text, start, end = sentences[own], start - cuts[own], end - cuts[own]
    first = _TOKEN.findall(text[:start])
    before, after = tuple(sentences[:own]), tuple(sentences[own + 1 :])
    return Target(
        id=id,
        lemma=(target.extra and target.extra.coinco_lemma) or word.lower(),
        pos=_POS[target.pos],
        tokens=treebank.escape([*first, *word.split(), *_TOKEN.findall(text[end:])]),
        index=len(first),
        length=len(word.split()),
        text=text,
        start=start,
        end=end,
        before=before,
        after=after,
        before_tokens=_tokens(before),
        after_tokens=_tokens(after),
        candidates=tuple(
            VotedCandidate(word=w, weight=_weight(given), votes=len(given))
            for w, given in sorted(labels.items())
        ),
    )


def _tokens(sentences: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(token for text in sentences for token in treebank.escape(_TOKEN.findall(text)))


def _weight(labels: list[str]) -> float:
    return sum(label.startswith("TRUE") for label in labels) / len(labels) if labels else 0.0
