"""What the commands ask of a platform."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cefrlp.errors import CefrlpError
from cefrlp.settings import Settings
from cefrlp.store.orders import Order, OrderState, PlatformName, Status, Submission

from ..page import Task

TaskOf = Callable[[Order], Task]


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """A submission as its platform lists it. MTurk calls it an assignment."""

    id: str
    worker: str
    status: Status
    answer: str = ""
    problem: str = ""  # why the answer could not be taken out of the platform's wrapping
    seconds: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class News:
    """An order's submissions so far. It has `ended` once no other can come."""

    listings: tuple[Listing, ...]
    ended: bool


class PlatformError(CefrlpError):
    """A request failed, and the platform may or may not have acted on it."""


class RefusedError(PlatformError):
    """The platform answered no, so it did nothing."""


class GoneError(RefusedError):
    """The platform does not know the thing asked about."""


class Platform:
    """As it stands, a platform with no API: the curator acts there, and the ledger takes note."""

    endpoint = ""
    pays = True  # whether orders count against the budget

    def __init__(self, name: PlatformName, settings: Settings) -> None:
        self.name = name
        self.settings = settings

    def reach(self) -> None:
        """Raise unless the platform answers to our credentials."""
        self.balance()

    def check(self, orders: Sequence[Order], task_of: TaskOf) -> None:
        """Raise if the platform would refuse these new orders. Nothing is sent."""

    def balance(self) -> int | None:
        """The cents in the account, where the platform tells."""
        return None

    def find(self, orders: Sequence[Order]) -> dict[str, str]:
        """For those of the planned orders that the platform has, its id by our reference."""
        return {}

    def create(self, orders: Sequence[Order], task_of: TaskOf) -> Iterator[dict[str, str]]:
        """Publish the orders. After each request, yield the new ids by reference."""
        yield {order.reference: order.reference for order in orders}

    def can_extend(self, order: Order, wanted: int) -> bool:
        return self.name.sends_to_ui

    def extend(self, order: Order) -> None:
        """Bring a published order up to `order.wanted`. Doing it again changes nothing."""

    def fetch(self, order: Order) -> News:
        return News(listings=(), ended=order.state is OrderState.CLOSING)

    def close(self, order: Order) -> None:
        """Let nobody new start. The order may be planned, or closed already."""

    def check_rejection(self, reason: str) -> None:
        if not reason.strip():
            raise CefrlpError("A rejection needs a --reason. The worker sees it.")

    def approve(self, submission: str, *, rejected: bool) -> None:
        """Pay for a submission, which may have been `rejected` before."""

    def reject(self, submission: str, reason: str) -> None:
        """Refuse to pay for a submission."""

    def check_bonus(self, reason: str) -> None:
        raise CefrlpError(f"Bonuses cannot be sent through {self.name}; pay them yourself.")

    def bonus_paid(self, submission: str, amount: int, reason: str) -> bool | None:
        """Whether an interrupted bonus went through; `None` if the platform cannot say."""
        return None

    def send_bonus(self, submission: Submission, amount: int, reason: str, token: str) -> None:
        raise NotImplementedError
