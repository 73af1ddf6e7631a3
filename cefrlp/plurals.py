"""Counts in the sentences that people read."""


def counted(count: int, noun: str) -> str:
    """`1 target`, or `1,200 targets`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
