"""HITs as files, for a site that takes a template and a CSV of inputs."""

from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.atomic import write_text
from cefrlp.project import Project
from cefrlp.store import ledger
from cefrlp.store.orders import Order, OrderState, PlatformName

from . import pricing, publishing, quoting
from .page import input_csv, template
from .platforms import connect
from .publishing import exclusive

TEMPLATE_FILE = "template.html"
INPUT_FILE = "input.csv"


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchFiles:
    """`reward` is for the longest HIT.

    `left` counts the sets that another batch could offer now, and `later` those of this batch that
    will need a second round.
    """

    folder: Path
    sets: int
    hits: int
    assignments_per_task: int
    reward: float
    rewritten: bool
    left: int
    later: int


def write_batch(project: Project, folder: Path, *, sets: int | None = None) -> BatchFiles:
    """Reserve places and write their HITs. A folder keeps its batch: a rerun writes it again."""
    name = str(folder.resolve())
    with exclusive(project):
        with project.writing() as db:
            before = ledger.read_orders(db, platform=PlatformName.BATCH, remote_id=name)
            own = before or _reserve(db, project, folder, sets)
            if any(order.state is OrderState.CLOSED for order in own):
                raise InputError(folder, "this folder's batch is closed; give a new folder.")
            missing = pricing.needs(db, project.settings)
        write_text(folder / TEMPLATE_FILE, template())
        write_text(folder / INPUT_FILE, input_csv(map(publishing.hit_inputs(project), own)))
        with project.writing() as db:
            ledger.mark_published(db, {order.reference: name for order in own})
    batched = {set_id for order in own for set_id in order.sets}
    return BatchFiles(
        folder=folder,
        sets=len(batched),
        hits=len(own),
        assignments_per_task=own[0].wanted,
        reward=max(order.price.reward for order in own) / 100,
        rewritten=any(order.published for order in before),
        left=sum(need.places > 0 for need in missing),
        later=sum(need.set_id in batched for need in missing if need.later),
    )


def _reserve(db: Connection, project: Project, folder: Path, sets: int | None) -> list[Order]:
    if any((folder / name).exists() for name in (TEMPLATE_FILE, INPUT_FILE)):
        raise InputError(folder, "this folder holds another batch; give a new folder.")
    on_offer = quoting.sets_on_offer(db)
    due = (need for need in pricing.needs(db, project.settings) if need.places)
    wanted = [need for need in due if need.set_id not in on_offer]
    if not wanted:
        raise CefrlpError("No set has a place to offer. See: cefrlp status, cefrlp hits status")
    folder.mkdir(parents=True, exist_ok=True)
    # A site asks for one number of assignments for a whole batch.
    most = max(need.places for need in wanted)
    wanted = [need for need in wanted if need.places == most][:sets]
    pricer = pricing.Pricer(db, connect(PlatformName.BATCH, project.settings))
    # The reward is set on the site; it counts against the budget once results name it.
    purchases = [
        replace(p, order=replace(p.order, remote_id=str(folder.resolve()), charged=False))
        for p in pricer.new_orders(wanted)
    ]
    publishing.commit(db, project.settings, PlatformName.BATCH, purchases)
    return [purchase.order for purchase in purchases]
