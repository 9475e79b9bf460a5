"""Which driver branches see which cards."""

from gpu_platform.core.catalogue import Card
from gpu_platform.core.versions import parse_version


def driver_suits(version: str, card: Card) -> bool:
    """True when the version is unknown."""
    branch = parse_version(version)[:1]
    return not branch or (card.first_driver or 0) <= branch[0] <= (card.last_driver or branch[0])
