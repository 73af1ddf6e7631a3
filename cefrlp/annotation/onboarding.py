"""What comes before an annotator's first set: consent, the instructions, and practice."""

import hashlib
from enum import StrEnum

from cefrlp.errors import InputError
from cefrlp.files.text import read_text
from cefrlp.project import SETTINGS_FILE, Project
from cefrlp.store.access import add_step, read_steps


class Step(StrEnum):
    CONSENT = "consent"
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"


def consent_text(project: Project) -> str:
    """What annotators must agree to, as Markdown; empty if the project asks for no consent."""
    if not (name := project.settings.ui.consent):
        return ""
    path = project.folder / name
    if not path.is_file() or not (text := read_text(path).strip()):
        problem = f"ui.consent = {name!r}, but {path} is missing or empty. Write it, or unset it."
        raise InputError(project.folder / SETTINGS_FILE, problem)
    return "\n".join(text.splitlines())


def steps_left(project: Project, annotator_id: int, consent: str) -> list[Step]:
    """The steps still to do, in order. A changed `consent` text has to be agreed to again."""
    wanted = {
        Step.CONSENT: bool(consent),
        Step.INSTRUCTIONS: True,
        Step.PRACTICE: project.settings.ui.practice,
    }
    with project.reading() as db:
        done = read_steps(db, annotator_id)
    return [step for step in Step if wanted[step] and (step, _version(step, consent)) not in done]


def record_step(project: Project, annotator_id: int, step: Step, consent: str = "") -> None:
    with project.writing() as db:
        add_step(db, annotator_id, step, _version(step, consent))


def _version(step: Step, consent: str) -> str:
    return hashlib.sha256(consent.encode()).hexdigest() if step is Step.CONSENT else ""
