"""The GPUs that we know, and what follows from each."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from gpu_platform.core.mig import Geometry, four_slices, seven_slices

Vendor = Literal["nvidia", "amd"]


class Card(NamedTuple):
    name: str
    product: str  # As the node label nvidia.com/gpu.product spells it.
    memory_mib: int | None  # With unified memory, what Linux sees of the machine's.
    family: str | None = None
    compute: tuple[int, int] | None = None
    first_driver: int | None = None
    last_driver: int | None = None
    mig: Geometry | None = None  # Empty: the card has no MIG. None: not known.
    unified_memory: bool = False
    vendor: Vendor = "nvidia"
    arch: str = "amd64"

    def __hash__(self) -> int:
        return hash((self.product, self.memory_mib))


_80GB = seven_slices(10, 20, 40, 80)
_141GB = seven_slices(18, 35, 71, 141)

# Each card, with the product names that mean it once the maker's prefix is dropped.
_SPELLINGS = (
    ("GB10", Card("GB10", "NVIDIA-GB10", 122880, "blackwell", (12, 1), 580, mig={}, unified_memory=True, arch="arm64")),
    ("T4", Card("T4", "Tesla-T4", 15360, "turing", (7, 5), 410, mig={})),
    ("V100(-SXM2|-PCIE)?-16GB", Card("V100", "Tesla-V100-SXM2-16GB", 16384, "volta", (7, 0), 384, 580, mig={})),
    ("V100S?(-SXM.|-PCIE)-32GB", Card("V100-32GB", "Tesla-V100-SXM2-32GB", 32768, "volta", (7, 0), 384, 580, mig={})),
    ("L4", Card("L4", "NVIDIA-L4", 23034, "ada-lovelace", (8, 9), 525, mig={})),
    ("L40S", Card("L40S", "NVIDIA-L40S", 46068, "ada-lovelace", (8, 9), 535, mig={})),
    ("A10", Card("A10", "NVIDIA-A10", 23028, "ampere", (8, 6), 460, mig={})),
    ("A30", Card("A30", "NVIDIA-A30", 24576, "ampere", (8, 0), 460, mig=four_slices(6))),
    (
        "A[18]00(-SXM4|-PCIE)?-40GB(-PCIE)?",
        Card("A100-40GB", "NVIDIA-A100-SXM4-40GB", 40960, "ampere", (8, 0), 450, mig=seven_slices(5, 10, 20, 40)),
    ),
    (
        "A[18]00(-SXM4|-PCIE)?-80GB(-PCIE)?",
        Card("A100-80GB", "NVIDIA-A100-SXM4-80GB", 81920, "ampere", (8, 0), 450, mig=_80GB),
    ),
    ("H20", Card("H20", "NVIDIA-H20", 97871, "hopper", (9, 0), 535, mig=seven_slices(12, 24, 48, 96))),
    ("H20-3E", Card("H20-141GB", "NVIDIA-H20-3e", 143771, "hopper", (9, 0), 550, mig=_141GB)),
    (
        "H[18]00-(80GB-HBM3|PCIE|SXM5-80GB)|H800",
        Card("H100-80GB", "NVIDIA-H100-80GB-HBM3", 81559, "hopper", (9, 0), 525, mig=_80GB),
    ),
    (
        "H[18]00-NVL",
        Card("H100-NVL", "NVIDIA-H100-NVL", 95830, "hopper", (9, 0), 535, mig=seven_slices(12, 24, 47, 94)),
    ),
    ("H200(-NVL)?", Card("H200", "NVIDIA-H200", 143771, "hopper", (9, 0), 535, mig=_141GB)),
    ("B200", Card("B200", "NVIDIA-B200", 183359, "blackwell", (10, 0), 570, mig=seven_slices(23, 45, 90, 180))),
    ("MI210", Card("MI210", "AMD_Instinct_MI210", 65536, mig={}, vendor="amd")),
    ("MI300X(-OAM)?", Card("MI300X", "AMD_Instinct_MI300X_OAM", 196608, mig={}, vendor="amd")),
)
CARDS = {card.name: card for _, card in _SPELLINGS}
_OLD_FAMILIES = ("maxwell", "pascal", "volta")


def bare_product(label: str) -> str:
    """A product label without what sharing and MIG append to it."""
    return re.sub(r"(-MIG-.*|-SHARED)$", "", label)


@lru_cache(maxsize=256)
def find_card(name: str) -> Card | None:
    """A card by its catalogue name, or by a node label's spelling, which it then keeps."""
    product = bare_product(name.strip()).replace(" ", "-")
    model = re.sub(r"^(NVIDIA-|TESLA-|AMD-|INSTINCT-)+", "", product.upper().replace("_", "-"))
    if product.upper() in CARDS:
        return CARDS[product.upper()]
    if model in CARDS and CARDS[model].product.upper() != product.upper():
        return CARDS[model]
    card = next((card for pattern, card in _SPELLINGS if re.fullmatch(pattern, model)), None)
    return card._replace(product=product) if card and model != product.upper() else card


def other_card(product: str, memory_mib: int | None, family: str | None = None, vendor: Vendor = "nvidia") -> Card:
    """A card outside the catalogue, of which only this much is known."""
    last_driver = 580 if family in _OLD_FAMILIES else None
    return Card(product, product.replace(" ", "-"), memory_mib, family, last_driver=last_driver, vendor=vendor)
