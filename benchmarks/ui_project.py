"""A large project for the UI's benchmarks: made-up passages of a real one's length."""

from dataclasses import replace
from pathlib import Path

from wordfreq import top_n_list

from cefrlp.project import Project
from cefrlp.records import Pos
from tests.projects import make_project, make_target

_NEIGHBOUR = "The people who lived there had dug it by hand over many summers, and said so. " * 2
_CANDIDATES = 15


def large_project(folder: Path, targets: int, database: str = "", **sections: object) -> Project:
    if (folder / "cefrlp.toml").exists():
        return Project(folder)
    words = [word for word in top_n_list("en", 6000) if word.isalpha()]
    around = {"before": (_NEIGHBOUR,) * 2, "after": (_NEIGHBOUR,) * 2}
    made = []
    for number in range(targets):
        first = number * _CANDIDATES % (len(words) - _CANDIDATES)
        target = make_target(number, words[first : first + _CANDIDATES], **around)
        made.append(replace(target, pos=list(Pos)[number % len(Pos)]))
    return make_project(folder, made, set_size=105, database=database, **sections)
