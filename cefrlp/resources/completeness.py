"""Whether a resource that is a folder is whole.

Its files differ by a few bytes with the route that they came by, so they have no one checksum.
"""

import os
from pathlib import Path

_BYTES = {
    "spacy": {
        "attribute_ruler/patterns": 14_735,
        "config.cfg": 5_527,
        "lemmatizer/lookups/lookups.bin": 972_893,
        "meta.json": 10_106,
        "ner/cfg": 221,
        "ner/model": 6_154_601,
        "ner/moves": 1_064,
        "parser/cfg": 222,
        "parser/model": 319_909,
        "parser/moves": 1_571,
        "senter/cfg": 23,
        "senter/model": 197_089,
        "tagger/cfg": 615,
        "tagger/model": 19_829,
        "tok2vec/cfg": 4,
        "tok2vec/model": 6_269_370,
        "tokenizer": 77_066,
        "vocab/lookups.bin": 70_040,
        "vocab/strings.json": 1_103_983,
    },
    "wordnet": {
        "adj.exc": 23_019,
        "adv.exc": 85,
        "cntlist.rev": 911_244,
        "data.adj": 3_155_427,
        "data.adv": 516_696,
        "data.noun": 15_300_280,
        "data.verb": 2_772_517,
        "index.adj": 824_127,
        "index.adv": 162_816,
        "index.noun": 4_786_655,
        "index.sense": 7_294_043,
        "index.verb": 523_980,
        "lexnames": 800,
        "noun.exc": 38_301,
        "verb.exc": 38_033,
    },
}
_LEAST_SHARE = 0.98


def cut_off_file(name: str, folder: Path) -> Path | None:
    """The first of the folder's files that is missing or too short."""
    for relative, size in _BYTES[name].items():
        path = folder / relative
        if not path.is_file() or path.stat().st_size < size * _LEAST_SHARE:
            return path
        if name == "wordnet":
            with path.open("rb") as file:
                file.seek(-1, os.SEEK_END)
                if file.read() != b"\n":
                    return path
    return None
