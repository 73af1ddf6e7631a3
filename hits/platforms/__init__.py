"""A client for each platform. Clients know nothing of the ledger."""

from cefrlp.settings import Settings
from cefrlp.store.orders import PlatformName

from .base import Platform

__all__ = ["Platform", "connect"]


def connect(name: PlatformName, settings: Settings) -> Platform:
    """The platform's client. Nothing is sent, and no secret is read, until it is used."""
    if name is PlatformName.MTURK:
        from .mturk import MTurk

        return MTurk(settings)
    if name is PlatformName.TURKLE:
        from .turkle import Turkle

        return Turkle(settings)
    if name is PlatformName.PROLIFIC:
        from .prolific import Prolific

        return Prolific(settings)
    return Platform(name, settings)
