"""How far the work has come, and how well annotators agree."""

import streamlit as st

from cefrlp.curation.breakdown import kappa_breakdown
from cefrlp.curation.consolidating import consolidate
from cefrlp.curation.status import status
from cefrlp.project import Project

from ..plain_text import note
from .widgets import chart, figures, pos_name, stacked_bar


def show(project: Project) -> None:
    now = status(project)
    if not now.sets:
        return note(f"There are no annotation sets yet. Run: {now.next}")
    figures(
        {
            "Draft sets": now.draft,
            "Open sets": now.open,
            "Complete sets": now.complete,
            "Judgments": now.judgments,
            "Hours of work left": f"{now.hours_left:,}",
        }
    )
    # Drawn before the slow part, so that the browser loads its charting code meanwhile.
    done = {"done": now.places_done, "held": now.places_reserved, "free": now.places_free}
    stacked_bar(done, "Places")
    result = consolidate(project)
    if not result.sets:
        return note("Agreement is shown once a set is complete.")
    st.subheader("Agreement")
    figures(
        {
            "Kappa before the drop": result.kappa_before,
            "Kappa after the drop": result.kappa_after,
            "Ordinal alpha before": result.alpha_before,
            "Ordinal alpha after": result.alpha_after,
            "Sets with no kappa": result.undefined_after,
        }
    )
    kappas = kappa_breakdown(project, result)
    chart(kappas.by_set, "Set", "Kappa after the drop", points=True)
    left, right = st.columns(2)
    with left:
        chart({level.value: k for level, k in kappas.by_level.items()}, "Target's level", "Kappa")
    with right:
        chart({pos_name(pos): k for pos, k in kappas.by_pos.items()}, "Part of speech", "Kappa")
    st.caption(
        "Kappa is Fleiss', averaged over the complete sets. By level and part of speech it pools "
        "all the sets, and so runs higher: compare those bars with each other."
    )
