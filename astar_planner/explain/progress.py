"""How long work says what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]
"""Called with a few words whenever the work moves on."""


def quietly(stage: str) -> None:
    """The Progress that shows nothing."""
