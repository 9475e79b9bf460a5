"""What each card reports about itself. Kept apart from the library's catalogue, so that the two check each other."""

from dataclasses import dataclass, field, replace

from gpu_platform_sandbox.hardware.mig import Profile, four_slices, seven_slices


@dataclass(frozen=True)
class Card:
    product: str
    memory_mib: int | None  # None where the card shares the host's memory and reports none
    family: str = "undefined"
    compute: tuple[int, int] = (8, 0)
    mig: dict[str, Profile] = field(default_factory=dict)
    first_driver: int = 0
    last_driver: int | None = None
    vendor: str = "nvidia"

    @property
    def label(self) -> str:
        return self.product.replace(" ", "-")


_MIG_80 = seven_slices(10, 20, 40, 80)
_MIG_141 = seven_slices(18, 35, 71, 141)

CARDS = {
    "GB10": Card("NVIDIA GB10", None, "blackwell", (12, 1), first_driver=580),
    "T4": Card("Tesla T4", 15360, "turing", (7, 5)),
    "V100": Card("Tesla V100-SXM2-16GB", 16384, "volta", (7, 0), last_driver=580),
    "V100-32GB": Card("Tesla V100-SXM2-32GB", 32768, "volta", (7, 0), last_driver=580),
    "L4": Card("NVIDIA L4", 23034, "ada-lovelace", (8, 9)),
    "L40S": Card("NVIDIA L40S", 46068, "ada-lovelace", (8, 9)),
    "A10": Card("NVIDIA A10", 23028, "ampere", (8, 6)),
    "A30": Card("NVIDIA A30", 24576, "ampere", (8, 0), four_slices(6)),
    "A100-40GB": Card("NVIDIA A100-SXM4-40GB", 40960, "ampere", (8, 0), seven_slices(5, 10, 20, 40)),
    "A100-80GB": Card("NVIDIA A100-SXM4-80GB", 81920, "ampere", (8, 0), _MIG_80),
    "H20": Card("NVIDIA H20", 97871, "hopper", (9, 0), seven_slices(12, 24, 48, 96)),
    "H20-141GB": Card("NVIDIA H20-3e", 143771, "hopper", (9, 0), _MIG_141),
    "H100-80GB": Card("NVIDIA H100 80GB HBM3", 81559, "hopper", (9, 0), _MIG_80),
    "H100-NVL": Card("NVIDIA H100 NVL", 95830, "hopper", (9, 0), seven_slices(12, 24, 47, 94)),
    "H200": Card("NVIDIA H200", 143771, "hopper", (9, 0), _MIG_141),
    "B200": Card("NVIDIA B200", 183359, "blackwell", (10, 0), seven_slices(23, 45, 90, 180), first_driver=570),
    "MI210": Card("AMD Instinct MI210", 65536, "AI", vendor="amd"),
    "MI300X": Card("AMD Instinct MI300X", 196608, "AI", vendor="amd"),
}

# The same chips on other boards.
_VARIANTS = {
    "Tesla V100-PCIE-16GB": "V100",
    "Tesla V100-PCIE-32GB": "V100-32GB",
    "Tesla V100S-PCIE-32GB": "V100-32GB",
    "NVIDIA A100-PCIE-40GB": "A100-40GB",
    "NVIDIA A100 80GB PCIe": "A100-80GB",
    "NVIDIA H100 PCIe": "H100-80GB",
    "NVIDIA H200 NVL": "H200",
    "Tesla V100-SXM3-32GB": "V100-32GB",
    "NVIDIA A800-SXM4-80GB": "A100-80GB",
    "NVIDIA A800 80GB PCIe": "A100-80GB",
    "NVIDIA H800": "H100-80GB",
    "NVIDIA H800 PCIe": "H100-80GB",
    "NVIDIA H800 NVL": "H100-NVL",
    "AMD Instinct MI300X OAM": "MI300X",
}


def _spelling(name: str) -> str:
    plain = name.upper().replace(" ", "-").replace("_", "-").removesuffix("-SHARED")
    return plain.removeprefix("NVIDIA-").removeprefix("TESLA-").removeprefix("AMD-").removeprefix("INSTINCT-")


_BY_SPELLING = (
    {_spelling(product): replace(CARDS[name], product=product) for product, name in _VARIANTS.items()}
    | {_spelling(card.product): card for card in CARDS.values()}
    | CARDS
)


def find_card(name: str) -> Card | None:
    """The card with this catalogue name, product name or node label."""
    return _BY_SPELLING.get(_spelling(name))
