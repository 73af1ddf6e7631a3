"""Private links into the UI. There are no accounts: a link's token is the credential."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection

from cefrlp.annotation.work import CHANNEL
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.records import AnnotatorKind
from cefrlp.store import places
from cefrlp.store.access import add_link, end_links, read_links
from cefrlp.store.annotators import add_annotator, clean_name, find_annotator
from cefrlp.store.history import log

_TOKEN_BYTES = 20


class Role(StrEnum):
    ANNOTATOR = "annotator"
    OPEN = "open"  # admits anyone, and gives each a link of their own
    CURATOR = "curator"


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    name: str
    role: Role
    annotator_id: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Invitation:
    """A new link. Only its token's hash is stored, so it cannot be shown again."""

    name: str
    role: Role
    token: str
    url: str


def invite(project: Project, names: Sequence[str], role: Role = Role.ANNOTATOR) -> list[Invitation]:
    """A new link for each name. Someone who is invited again keeps their work and older links."""
    if isinstance(names, str):
        names = [names]
    with project.writing() as db:
        return [_issue(project, db, name, Role(role)) for name in names]


class NameTakenError(CefrlpError):
    """Someone who came by an open link gave a name that is in use."""


def join(project: Project, name: str, beside: Sequence[str] = ()) -> Invitation:
    """A link of their own for someone who came by an open link. Nobody can take a used name.

    The log names those who joined `beside` them, in the same browser, given by their tokens.
    """
    with project.writing() as db:
        if find_annotator(db, name):
            raise NameTakenError(f"The name {name!r} is taken.")
        invitation = _issue(project, db, name, Role.ANNOTATOR)
        if others := [it.name for token in beside for it in _live(db, token_hash=_hashed(token))]:
            log(db, "share a browser", name=invitation.name, others=others)
        return invitation


def revoke(project: Project, names: Sequence[str], role: Role | None = None) -> list[Link]:
    """End every link under these names, and free the places held through them. Work stays."""
    if isinstance(names, str):
        names = [names]
    ended = []
    with project.writing() as db:
        rows = [row for row in read_links(db) if role in (None, row.role)]
        for name in map(clean_name, names):
            if not (ids := [row.id for row in rows if row.name.casefold() == name.casefold()]):
                raise CefrlpError(f"No link is named {name!r}. See: cefrlp invite --list")
            ended += [link for id in ids for link in _live(db, id=id)]
            end_links(db, ids)
        for link in ended:
            log(db, "revoke", name=link.name, role=link.role)
            if link.annotator_id is not None:
                held = places.read_assignments(db, annotator_id=link.annotator_id, channel=CHANNEL)
                places.release(db, [assignment.id for assignment in held])
    return ended


def live_links(project: Project) -> list[Link]:
    with project.reading() as db:
        return _live(db)


def identify(project: Project, token: str) -> Link | None:
    """The link that a token belongs to, unless it is unknown or revoked."""
    with project.reading() as db:
        return next(iter(_live(db, token_hash=_hashed(token))), None)


def _live(db: Connection, **equal_to: object) -> list[Link]:
    return [
        Link(name=row.name, role=Role(row.role), annotator_id=row.annotator_id)
        for row in read_links(db, revoked_at=None, **equal_to)
    ]


def _issue(project: Project, db: Connection, name: str, role: Role) -> Invitation:
    name, annotator_id = clean_name(name), None
    if role is Role.ANNOTATOR:
        annotator = add_annotator(db, name)
        if annotator.kind is not AnnotatorKind.PERSON:
            raise CefrlpError(f"{name!r} is a {annotator.kind} annotator. Choose another name.")
        name, annotator_id = annotator.name, annotator.id
    # Hexadecimal, since mail and chat programs cut a trailing "-" or "_" off a link.
    token = secrets.token_hex(_TOKEN_BYTES)
    add_link(db, name=name, role=role, token_hash=_hashed(token), annotator_id=annotator_id)
    log(db, "invite", name=name, role=role)
    url = f"{project.settings.ui.public_url.rstrip('/')}/?token={token}"
    return Invitation(name=name, role=role, token=token, url=url)


def _hashed(token: str) -> str:
    # A token is 160 random bits, so it needs neither salt nor a slow hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
