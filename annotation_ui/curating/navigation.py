"""The row of pages. The page is part of the link, so that a reload keeps it and the token."""

import streamlit as st

from cefrlp.errors import CefrlpError, missing_extra
from cefrlp.project import Project

from ..plain_text import note
from . import annotators, browse, disputes, progress, release, trying, vetting, widgets

PAGES = {
    "progress": progress.show,
    "vet": vetting.show,
    "annotators": annotators.show,
    "disputes": disputes.show,
    "release": release.show,
    "browse": browse.show,
    "try": trying.show,
}
_STYLE = """<style>
[data-testid=stMainBlockContainer][data-testid] { max-width: 72rem; }
.cefrlp-table { overflow-x: auto; }
.cefrlp-table table { width: 100%; border-collapse: collapse; font-size: .9rem; }
.cefrlp-table :is(th, td) { padding: .3em .6em; text-align: left; }
.cefrlp-table tr { border-bottom: 1px solid #8883; }
</style>"""


def show(project: Project) -> None:
    st.html(_STYLE)
    asked = st.query_params.get("page", "")
    st.session_state.setdefault("page", asked if asked in PAGES else "progress")
    st.segmented_control(
        "Page",
        list(PAGES),
        format_func=str.capitalize,
        key="page",
        required=True,
        on_change=widgets.refresh,
        label_visibility="collapsed",
    )
    page: str = st.session_state.page
    if page != asked:
        st.query_params["page"] = page
    with st.container():
        widgets.show_outcome()
    try:
        PAGES[page](project)
    except (CefrlpError, OSError) as error:
        note(str(error), bad=True)
    except ModuleNotFoundError as error:
        note(str(missing_extra(error)), bad=True)
