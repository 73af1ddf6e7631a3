"""Inviting people, and revoking their links."""

from collections import Counter

import streamlit as st

from cefrlp.annotation.links import Invitation, Role, invite, live_links, revoke
from cefrlp.errors import CefrlpError
from cefrlp.plurals import counted
from cefrlp.project import Project
from cefrlp.settings.ui import UiSettings

from ..plain_text import note, table
from .widgets import changing, csv_button, fresh, held

_ROLES = {Role.ANNOTATOR: "annotator", Role.OPEN: "a whole class", Role.CURATOR: "curator"}


def show(project: Project) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _invite(project)
        if invited := st.session_state.get("invited"):
            _new_links(project, invited)
    with right:
        _revoke(project)


def _invite(project: Project) -> None:
    st.subheader("Invite")
    with st.form("invite", border=False):
        typed = st.text_area("Names, one on each line", key=fresh("names"))
        role = st.radio(
            "Each link is for", _ROLES, format_func=_ROLES.get, horizontal=True, key=fresh("role")
        )
        if not st.form_submit_button("Invite", type="primary"):
            return
    names = list(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))
    with changing(f"Made {counted(len(names), 'link')}."):
        if not names:
            raise CefrlpError("Type a name first.")
        st.session_state.invited = invite(project, names, role) + st.session_state.get(
            "invited", []
        )


def _new_links(project: Project, invited: list[Invitation]) -> None:
    rows = [{"name": it.name, "role": it.role.value, "url": _url(project, it)} for it in invited]
    note("Copy these now, and keep each private. They cannot be shown again once you leave.")
    csv_button("Download these links", "links.csv", rows)
    for row in rows:
        st.text(row["name"])
        st.code(row["url"], language=None, wrap_lines=True)


def _url(project: Project, invitation: Invitation) -> str:
    """Where no public address is set, the one that the curator came by is known to work."""
    if project.settings.ui.public_url != UiSettings().public_url or not st.context.url:
        return invitation.url
    return f"{st.context.url.rstrip('/')}/?token={invitation.token}"


def _revoke(project: Project) -> None:
    st.subheader("Revoke")
    links = held("links", lambda: Counter((it.name, it.role) for it in live_links(project)))
    others = {
        f"{name} ({_ROLES[role]})": (name, role)
        for name, role in links
        if (name.casefold(), role) != (st.session_state.curator.casefold(), Role.CURATOR)
    }
    with st.form("revoke", border=False):
        chosen = st.selectbox("Whose links", others, None, key=fresh("revoked"))
        st.caption("Their links end at once and their places are freed. Submitted work stays.")
        revoking = st.form_submit_button("Revoke")
    if revoking:
        with changing(f"The links of {chosen} are revoked. To undo that, invite the name again."):
            if not chosen:
                raise CefrlpError("Choose whose links to revoke.")
            revoke(project, [others[chosen][0]], others[chosen][1])
    rows = ((name, _ROLES[role], count) for (name, role), count in links.items())
    table(("Name", "For", "Working links"), rows)
