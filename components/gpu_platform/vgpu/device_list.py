"""The size of the plugin's device list. Each unit of memory is one device, and all go to the kubelet in one message."""

KUBELET_MESSAGE_LIMIT = 4 * 2**20
# Upstream's own margin, which still fits when every card is reported unhealthy.
_SAFE_DEVICES = 60_000
# Protobuf framing (6), the card's UUID (40), "-memory-" (8) and "Healthy" (7), before the unit's number.
_ENTRY_BYTES = 61


def list_bytes(cards: int, units_per_card: int, *, healthy: bool = True) -> int:
    entry = _ENTRY_BYTES + (0 if healthy else len("Un"))
    further_digits = sum(units_per_card - 10**place for place in range(1, len(str(units_per_card))))
    return cards * (units_per_card * (entry + 1) + further_digits)


def fits_kubelet(cards: int, units_per_card: int, *, healthy: bool = True) -> bool:
    return list_bytes(cards, units_per_card, healthy=healthy) <= KUBELET_MESSAGE_LIMIT


def safe_factor(cards: int, memory_mib: int) -> int:
    return -(-cards * memory_mib // _SAFE_DEVICES)
