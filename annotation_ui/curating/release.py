"""Consolidating, and downloading the release."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from cefrlp.curation.consolidating import consolidate
from cefrlp.project import Project
from cefrlp.records import AnnotatorKind
from cefrlp.release.exporting import export

from ..plain_text import note
from .widgets import chart, figures


def show(project: Project) -> None:
    result = consolidate(project)
    if not result.sets:
        return note("No annotation set is complete yet, so there is nothing to release.")
    figures(
        {
            "Complete sets": result.sets,
            "Sets left out": result.incomplete,
            "Targets": result.targets,
            "Candidates": result.candidates,
            "Kappa after the drop": result.kappa_after,
        }
    )
    chart(result.weights, "Weight", "Candidates")
    if not st.button("Build the release", type="primary"):
        return
    with st.spinner("Building"), TemporaryDirectory() as folder:
        made = export(project, Path(folder, "release.zip"))
        content = made.path.read_bytes()
    note(f"{made.targets:,} targets in {made.sets:,} sets. Licence: {made.licence}.")
    if others := [kind for kind in made.annotator_kinds if kind is not AnnotatorKind.PERSON]:
        note(f"This release has {' and '.join(others)} annotators, and says so.", bad=True)
    st.download_button("Download", content, made.path.name, "application/zip", on_click="ignore")
