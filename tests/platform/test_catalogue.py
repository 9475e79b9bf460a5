from itertools import product

import pytest

from gpu_platform.core.catalogue import CARDS, find_card
from gpu_platform.core.mig import layout_fault, size_fault


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("NVIDIA-A10", "A10"),
        ("a10", "A10"),
        ("Tesla-T4-SHARED", "T4"),
        ("NVIDIA-GB10-SHARED", "GB10"),
        ("NVIDIA-A100-80GB-PCIe", "A100-80GB"),
        ("NVIDIA-A100-SXM4-40GB-MIG-1g.5gb", "A100-40GB"),
        ("NVIDIA H100 80GB HBM3", "H100-80GB"),
        ("NVIDIA-H20-3e", "H20-141GB"),
        ("Tesla-V100-PCIE-32GB", "V100-32GB"),
        ("AMD_Instinct_MI300X_OAM", "MI300X"),
    ],
)
def test_a_node_label_names_its_card(label, name):
    assert find_card(label).name == name


@pytest.mark.parametrize("label", ["A100", "NVIDIA-A10G", "NVIDIA-L40", "NVIDIA-GH200-480GB"])
def test_a_near_name_is_another_card(label):
    assert find_card(label) is None


def test_every_card_is_found_by_its_own_label():
    assert {name: find_card(card.product).name for name, card in CARDS.items()} == {name: name for name in CARDS}


# The largest sets that NVIDIA supports on an A100, as counts of 1g, 2g, 3g, 4g and 7g.
A100_SETS = [
    (0, 0, 0, 0, 1),
    (0, 0, 1, 1, 0),
    (1, 1, 0, 1, 0),
    (3, 0, 0, 1, 0),
    (0, 0, 2, 0, 0),
    (0, 2, 1, 0, 0),
    (2, 1, 1, 0, 0),
    (4, 0, 1, 0, 0),
    (1, 3, 0, 0, 0),
    (3, 2, 0, 0, 0),
    (5, 1, 0, 0, 0),
    (7, 0, 0, 0, 0),
]


def test_an_a100_takes_exactly_the_documented_layouts():
    names = ("1g.5gb", "2g.10gb", "3g.20gb", "4g.20gb", "7g.40gb")
    for counts in product(range(9), range(5), range(4), range(3), range(3)):
        layout = {name: count for name, count in zip(names, counts, strict=True) if count}
        documented = any(all(map(int.__le__, counts, largest)) for largest in A100_SETS)
        assert (layout_fault("A100", CARDS["A100-40GB"].mig, layout) is None) == documented, layout


# RTX PRO 6000, GH200 144G, GB200 and B300, with the profiles that the MIG manager's own config gives each.
@pytest.mark.parametrize(
    ("memory_mib", "own", "foreign"),
    [
        (97887, ["1g.24gb+gfx", "1g.24gb-me", "2g.48gb", "4g.96gb"], ["1g.10gb", "3g.40gb", "7g.80gb"]),
        (146831, ["1g.18gb", "1g.36gb", "3g.72gb", "7g.144gb"], ["1g.12gb", "2g.24gb"]),
        (189471, ["1g.23gb", "1g.24gb", "2g.47gb", "3g.93gb", "3g.95gb", "7g.186gb", "7g.189gb"], ["1g.18gb"]),
        (275040, ["1g.34gb", "1g.67gb", "3g.135gb", "7g.269gb"], ["1g.23gb", "7g.180gb"]),
    ],
)
def test_a_card_outside_the_catalogue_takes_profiles_named_for_its_memory(memory_mib, own, foreign):
    assert [name for name in own + foreign if size_fault("card", memory_mib, {name: 1})] == foreign
