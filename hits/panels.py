"""Admits a study's participants to the UI, and gives them the code once their work is stored.

Messages here are read by participants.
"""

import re
import secrets
from collections.abc import Mapping
from urllib.parse import quote

from sqlalchemy import Connection

from cefrlp.errors import CefrlpError
from cefrlp.progress import notice
from cefrlp.project import Project
from cefrlp.protocols import Admission, Completion
from cefrlp.store.annotators import add_worker, find_annotator

from . import collecting, holding, ledger, publishing, submissions
from .ledger import Entry
from .platforms.prolific import COMPLETION_URL, Prolific
from .records import Order, PlatformName, Progress, State, Status

_PLACEHOLDER = "PARTICIPANT_ID"
_BAD_LINK = "This link is not valid. Please open the study again from where you found it."
_NONE_LEFT = "All the work in this study has been taken. We are sorry to have brought you here."


class _StudyPanel:
    def completion(self, project: Project, admission: Admission) -> Completion:
        reference, _, submission = admission.submission.partition("/")
        with project.reading() as db:
            (order,) = ledger.read_orders(db, reference=reference)
            (entry,) = ledger.read_entries(db, order_reference=reference, remote_id=submission)
            work = holding.work_of(db, entry)
        prolific = order.platform is PlatformName.PROLIFIC
        if work.complete:
            return Completion(
                message="Thank you. Your work is saved. This is your completion code:",
                code=order.code,
                url=COMPLETION_URL.format(code=order.code) if prolific else None,
            )
        if not work.dealt:
            advice = " Please return your submission, and message us to be paid for your time."
            return Completion(message=_NONE_LEFT + advice * prolific)
        state = "is not finished" if entry.status.undecided else f"has ended ({entry.status})"
        return Completion(
            message=f"Your submission {state}, with {work.done} of {work.dealt} sets saved, so "
            "there is no completion code. If that is a mistake, please message the researcher."
        )


class ProlificPanel(_StudyPanel):
    """Anyone can type a link, so a newcomer is checked with Prolific."""

    def admit(self, project: Project, query: Mapping[str, str]) -> Admission | None:
        ids = [query.get(name, "") for name in ("STUDY_ID", "SESSION_ID", "PROLIFIC_PID")]
        if not any(ids):
            return None
        if not all(re.fullmatch("[0-9A-Za-z]{1,64}", id) for id in ids):
            raise CefrlpError(_BAD_LINK)
        study, submission, participant = ids
        try:
            order = self._verified(project, study, submission, participant)
        except CefrlpError as error:
            notice(f"A participant could not be checked with Prolific: {error}")
            raise CefrlpError(
                "We could not check your submission with Prolific. Please reload this page in a "
                "minute, and message us if that does not help."
            ) from None
        if order is None:
            raise CefrlpError(_BAD_LINK)
        with project.writing() as db:
            (entry,) = ledger.read_entries(
                db, order_reference=order.reference, remote_id=submission
            )
            return _admission(db, project, order, entry)

    def _verified(
        self, project: Project, study: str, submission: str, participant: str
    ) -> Order | None:
        """The study, once the ledger has this submission as this participant's."""
        client = Prolific(project.settings)
        key = {"platform": client.name, "endpoint": client.endpoint, "remote_id": study}
        with project.reading() as db:
            known = bool(ledger.read_orders(db, **key))
        if not known:
            publishing.reconcile(project, client)
        with project.reading() as db:
            if not (found := ledger.read_orders(db, **key)):
                return None
            order = found[0]
            entries = ledger.read_entries(db, order_reference=order.reference, remote_id=submission)
            if entries and holding.places_of(db, entries[0]):
                return order if entries[0].worker == participant else None
            free = len({place.set_id for place in holding.held_places(db, order)})
        if not (verified := client.verify(study, submission, participant)):
            return None
        # Prolific fills a returned or timed-out place at once, so its sets must come back now.
        short = free < order.sets_each
        news = client.fetch(order) if short else Progress(submissions=(verified,), ended=False)
        with project.writing() as db:
            (order,) = ledger.read_orders(db, **key)
            collecting.apply(db, project.settings, order, news, collecting.Collected())
            submissions.receive(db, project.settings, order, verified, client.name)
        return order


class LinkPanel(_StudyPanel):
    """Any other panel. The link is the only credential, and ids are taken as they are given."""

    def admit(self, project: Project, query: Mapping[str, str]) -> Admission | None:
        if "panel" not in query:
            return None
        participant = query.get("participant", "").strip()
        if not re.fullmatch(r"[\w-]{1,64}", query["panel"], re.ASCII):
            raise CefrlpError(_BAD_LINK)
        if participant == _PLACEHOLDER or not re.fullmatch(r"[\w.@+=-]{1,128}", participant):
            raise CefrlpError(f"Your participant id is missing from the link. {_BAD_LINK}")
        with project.writing() as db:
            found = ledger.read_orders(db, platform=PlatformName.PANEL, reference=query["panel"])
            if not found:
                raise CefrlpError(_BAD_LINK)
            order = found[0]
            nothing = Progress(submissions=(), ended=False)
            collecting.apply(db, project.settings, order, nothing, collecting.Collected())
            worker = add_worker(db, order.platform, participant)
            theirs = {"order_reference": order.reference, "annotator_id": worker.id}
            if entries := ledger.read_entries(db, **theirs):
                return _admission(db, project, order, entries[0])
            if order.state is State.OPEN and ledger.waiting_now(db, order):
                entry = ledger.add_entry(db, order, f"P{secrets.token_hex(5).upper()}", worker.id)
                if (admission := _admission(db, project, order, entry)).sets:
                    return admission
            # Raising undoes the transaction, so a latecomer leaves no trace.
            raise CefrlpError(_NONE_LEFT)


def panel_link(project: Project, order: Order) -> str:
    url = project.settings.ui.public_url.rstrip("/")
    return f"{url}/?panel={quote(order.reference)}&participant={_PLACEHOLDER}"


def _admission(db: Connection, project: Project, order: Order, entry: Entry) -> Admission:
    annotator = find_annotator(db, entry.annotator)
    if annotator is None or annotator.excluded:
        raise CefrlpError("There is no work for you in this study. Please return your submission.")
    dealt = len(holding.places_of(db, entry))
    if not dealt and entry.status is Status.ACTIVE:
        dealt = holding.deal(db, project.settings.annotation, order, entry, annotator)
    return Admission(annotator=entry.annotator, submission=entry.reference, sets=dealt)
