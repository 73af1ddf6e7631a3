"""Browsing a release: an upload, a zip in the project's folder, or the original CEFR-LP."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from cefrlp.datasets.counts import count
from cefrlp.datasets.loading import load
from cefrlp.errors import InputError
from cefrlp.project import Project
from cefrlp.records import Dataset, Level, Pos, Target

from ..plain_text import note, table, target_passage
from .widgets import figures, page_of, pos_name, title

_PAGE = 10
_ORIGINAL = "cefr-lp"


def show(project: Project) -> None:
    left, right = st.columns(2)
    names = [*sorted(path.name for path in project.folder.glob("*.zip")), _ORIGINAL]
    name = left.selectbox("A release in the project's folder, or the original", names, None)
    upload = right.file_uploader("Or upload one", type="zip")
    if upload:
        dataset = _uploaded(upload.getvalue(), upload.name)
    elif name == _ORIGINAL:
        dataset = _stored(name, 0)
    elif name:
        dataset = _stored(str(project.folder / name), (project.folder / name).stat().st_mtime_ns)
    else:
        return
    counts = count(dataset)
    figures({"Targets": counts.targets, "Lemmas": counts.lemmas, "Candidates": counts.candidates})
    st.text(f"Annotators: {', '.join(dataset.annotator_kinds)}")
    found = _filtered(dataset)
    if not found:
        return note("No target matches.")
    for target in found[page_of(len(found), _PAGE, "targets", "browse page")]:
        with st.container(border=True):
            _target(target)


def _filtered(dataset: Dataset) -> list[Target]:
    first, second, third = st.columns(3)
    text = first.text_input("Lemma or target id").strip().casefold()
    level = second.selectbox("Level", list(Level), None)
    pos = third.selectbox("Part of speech", list(Pos), None, format_func=pos_name)
    return [
        target
        for target in dataset
        if text == target.id or target.lemma.casefold().startswith(text)
        if level in (None, target.level) and pos in (None, target.pos)
    ]


def _target(target: Target) -> None:
    st.text(title(target))
    target_passage(target)
    rows = (
        (
            c.word,
            c.level,
            f"{c.weight:g}",
            ", ".join("-" if label is None else label.text for label in c.labels),
            c.override,
        )
        for c in sorted(target.candidates, key=lambda c: -(c.weight or 0))
    )
    table(("Candidate", "Level", "Weight", "Kept labels", "Override"), rows)


@st.cache_resource(max_entries=1, ttl="1h", show_spinner="Reading")
def _stored(name_or_path: str, modified: int) -> Dataset:
    return load(name_or_path)


@st.cache_resource(max_entries=1, ttl="1h", show_spinner="Reading")
def _uploaded(content: bytes, name: str) -> Dataset:
    with TemporaryDirectory() as folder:
        path = Path(folder, "release.zip")
        path.write_bytes(content)
        try:
            return load(path)
        except InputError as error:
            raise InputError(
                error.file.replace(str(path), name), error.problem, error.line
            ) from None
