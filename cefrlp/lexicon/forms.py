"""The forms of English words, from lemminflect's table.

The table is read directly, since importing lemminflect imports spaCy and takes seconds.
"""

import gzip
import re
from collections import defaultdict
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path

from cefrlp.lexicon.indexes import Arrays, Lookup, load_index, package_file
from cefrlp.records import Pos


class Form(Enum):
    BASE = "base"
    PLURAL = "plural"
    PAST = "past"
    PARTICIPLE = "past participle"
    GERUND = "-ing form"
    THIRD_PERSON = "third person"
    COMPARATIVE = "comparative"
    SUPERLATIVE = "superlative"


# In the order of the table's columns.
FORMS = {
    Pos.NOUN: (Form.PLURAL,),
    Pos.VERB: (Form.PAST, Form.PARTICIPLE, Form.GERUND, Form.THIRD_PERSON),
    Pos.ADJECTIVE: (Form.COMPARATIVE, Form.SUPERLATIVE),
    Pos.ADVERB: (Form.COMPARATIVE, Form.SUPERLATIVE),
}
_POS = {"noun": Pos.NOUN, "verb": Pos.VERB, "adj": Pos.ADJECTIVE, "adv": Pos.ADVERB}
# Rows that the table lacks, or where it puts a rare spelling first.
_MENDED = """\
be,verb,was/were,been,being,is
have,verb,had,had,having,has
do,verb,did,done,doing,does
learn,verb,learned/learnt,learned/learnt,learning,learns
person,noun,people/persons
people,noun,people/peoples
fish,noun,fish/fishes
little,adj,littler/less,littlest/least
little,adv,less,least
many,adj,more,most
much,adj,more,most
much,adv,more,most
badly,adv,worse,worst
common,adj,/commoner,/commonest
modern,adj,/moderner,/modernest
""" + "".join(
    f"{noun},noun,{noun}/{noun}s\n"
    for noun in (
        "advice", "equipment", "evidence", "furniture", "homework", "information", "knowledge",
        "luggage", "machinery", "money", "personnel", "progress", "research", "staff", "stuff",
    )
)  # fmt: skip


@cache
def _index() -> tuple[Lookup, Lookup]:
    source = package_file("lemminflect", "resources/infl_lu.csv.gz")
    arrays = load_index("forms", [source], lambda: _build(source))
    return Lookup(arrays, "cells"), Lookup(arrays, "lemmas")


def _build(source: Path) -> Arrays:
    rows = (gzip.decompress(source.read_bytes()).decode() + _MENDED).splitlines()
    table = {
        (lemma, _POS[category]): cells
        for lemma, category, cells in (row.split(",", 2) for row in rows)
        if category in _POS
    }
    lemmas = defaultdict(list)
    for (lemma, pos), cells in table.items():
        for word in dict.fromkeys(cells.replace("/", ",").split(",")):
            if word and word != lemma:
                lemmas[f"{pos} {word}"].append(lemma)
    by_lemma = {f"{pos} {lemma}": cells for (lemma, pos), cells in table.items()}
    by_form = {word: ",".join(found) for word, found in lemmas.items()}
    return Lookup.arrays("cells", by_lemma) | Lookup.arrays("lemmas", by_form)


@lru_cache(maxsize=2**17)
def _cells(lemma: str, pos: Pos) -> str | None:
    return _index()[0].get(f"{pos} {lemma}")


def is_lemma(word: str, pos: Pos) -> bool:
    return _cells(word, pos) is not None


@lru_cache(maxsize=2**17)
def lemmas_of(word: str, pos: Pos) -> list[str]:
    """The other words that `word` is an inflection of: "saw" gives "see"."""
    found = _index()[1].get(f"{pos} {word}")
    return found.split(",") if found else []


def is_word(word: str, pos: Pos | None = None) -> bool:
    """Whether the table has this spelling, as a lemma or an inflection."""
    return any(is_lemma(word, p) or lemmas_of(word, p) for p in ([pos] if pos else Pos))


def spellings(lemma: str, pos: Pos, form: Form) -> list[str]:
    """A form's spellings, the usual one first. An empty one means "more" or "most" goes before."""
    if form is Form.BASE:
        return [lemma]
    if (row := _cells(lemma, pos)) is None:
        return [_regular(lemma, form)]
    cells = dict(zip(FORMS[pos], row.split(","), strict=False))
    cell = cells.get(form) or (cells[Form.PAST] if form is Form.PARTICIPLE else "")
    return cell.split("/") if cell else [_regular(lemma, form)]


def all_forms(lemma: str, pos: Pos) -> set[str]:
    return {lemma} | {word for form in FORMS[pos] for word in spellings(lemma, pos, form) if word}


def _regular(lemma: str, form: Form) -> str:
    if form in (Form.COMPARATIVE, Form.SUPERLATIVE):
        return ""
    if form is Form.GERUND:
        return re.sub(r"(?<=[^eoy])e$", "", lemma) + "ing"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", lemma)
    if form in (Form.PAST, Form.PARTICIPLE):
        return stem.removesuffix("e") + "ed"
    return stem + ("es" if stem.endswith(("s", "x", "z", "ch", "sh")) else "s")
