"""A pool: GPU nodes with the same hardware, shared in the same way."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from gpu_platform.core.catalogue import CARDS, Card, Vendor, find_card, other_card
from gpu_platform.core.model import (
    Check,
    InvalidValueError,
    LabelKey,
    LabelValue,
    Model,
    ObjectName,
    Text,
    Whole,
    matching,
)
from gpu_platform.core.nodes import DEFAULT_HOST_RESERVE_GIB, Taint
from gpu_platform.core.source import closest

MAX_POOL_SIZE = 10_000


def _at_least_two(replicas: int) -> int:
    if replicas < 2:
        raise InvalidValueError(
            f"replicas must be at least 2, not {replicas}: the device plugin refuses fewer",
            "use 2 or more, or remove `sharing` for whole cards",
        )
    return replicas


class WholeCards(Model):
    """Each pod gets cards of its own."""

    mode: Literal["whole"] = "whole"


class _Replicated(Model):
    replicas: Annotated[
        Whole, Field(le=1000, description="Slices per card, 2 or more."), Check(_at_least_two, minimum=2)
    ]
    rename: bool = Field(False, description="Advertise the slices as nvidia.com/gpu.shared.")


class TimeSlicing(_Replicated):
    """Pods take turns on a card, with no isolation of memory or faults."""

    mode: Literal["time-slicing"] = "time-slicing"
    one_per_container: bool = Field(
        True, description="Refuse a container that asks for several slices, since they may all be one card."
    )


class Mps(_Replicated):
    """Pods run on a card at the same time, each with an equal share of memory and threads."""

    mode: Literal["mps"] = "mps"


class Mig(Model):
    """Each card is cut into isolated instances."""

    mode: Literal["mig"] = "mig"
    profiles: dict[
        Annotated[str, matching(r"[1-8]g\.[0-9]{1,3}gb([-+][a-z.]+)?", "a MIG profile", "write it like 1g.10gb")],
        Annotated[Whole, Field(ge=1)],
    ] = Field(min_length=1, description="Instances per card, by profile.")


class Dra(Model):
    """Cards are allocated through ResourceClaims."""

    mode: Literal["dra"] = "dra"


class Vgpu(Model):
    """Volcano splits each card by memory and cores."""

    mode: Literal["vgpu"] = "vgpu"


class Cgpu(Model):
    """ACK's own sharing by memory, counted in aliyun.com/gpu-mem."""

    mode: Literal["cgpu"] = "cgpu"


Sharing = Annotated[WholeCards | TimeSlicing | Mps | Mig | Dra | Vgpu | Cgpu, Field(discriminator="mode")]


class CustomCard(Model):
    """A card that the catalogue does not have."""

    name: Annotated[
        Text, matching(r"\w([-\w. ]{0,50}\w)?", "a product name", "copy the label nvidia.com/gpu.product")
    ] = Field(description="The product name, as the node label spells it.")
    memory_mib: Whole = Field(alias="memoryMiB", ge=1, le=2**24, description="Memory of one card.")
    vendor: Vendor = Field("nvidia", description="Who makes it.")


def _in_catalogue(name: str) -> str:
    if find_card(name) is None:
        guess = closest(name.upper().removeprefix("NVIDIA-"), CARDS)
        known = f"did you mean {guess!r}? Otherwise" if guess else f"use one of {', '.join(CARDS)}, or"
        raise InvalidValueError(f"unknown card {name[:80]!r}", f"{known} describe it: {{name: ..., memoryMiB: ...}}")
    return name


class TaintSpec(Model):
    """A taint that the nodes already carry. `key=value:Effect` works too."""

    key: LabelKey = Field(description="The taint's key.")
    value: LabelValue = Field("", description="The taint's value.")
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] = Field("NoSchedule", description="Its effect.")


def _spelt_as_kubectl(taint: Any) -> Any:
    match = (
        re.fullmatch(r"(?P<key>[^=:]*)(=(?P<value>[^:]*))?(:(?P<effect>.*))?", taint)
        if isinstance(taint, str)
        else None
    )
    return match.groupdict() if match else taint


class PoolSpec(Model):
    """GPU nodes with the same hardware, shared in the same way."""

    gpu: Annotated[
        Annotated[str, Check(_in_catalogue, examples=list(CARDS)), Tag("name")] | Annotated[CustomCard, Tag("custom")],
        Discriminator(lambda gpu: "custom" if isinstance(gpu, dict | CustomCard) else "name"),
    ] = Field(description="A card of the catalogue, by its name or as the node label spells it, or a description.")
    gpus_per_node: Whole = Field(1, ge=1, le=64, description="Cards in each node.")
    nodes: tuple[ObjectName, ...] = Field((), max_length=MAX_POOL_SIZE, description="The nodes, which we label.")
    count: Whole | None = Field(None, ge=0, le=MAX_POOL_SIZE, description="The size of an autoscaled group.")
    selector: dict[LabelKey, LabelValue] = Field({}, description="Labels that the pool's nodes already carry.")
    sharing: Sharing = Field(default_factory=lambda: WholeCards.model_construct(), description="How a card is shared.")
    taints: tuple[
        Annotated[TaintSpec, BeforeValidator(_spelt_as_kubectl, json_schema_input_type=str | TaintSpec)], ...
    ] = Field((), description="Taints that the nodes already carry. The per-node programs get tolerations.")
    os: Annotated[Text, matching(r"[a-z]+[0-9.]*", "an operating system", "write it like ubuntu24.04")] | None = Field(
        None, description="The nodes' system as driver images spell it, such as ubuntu24.04."
    )
    host_reserve_gib: Whole = Field(
        DEFAULT_HOST_RESERVE_GIB, alias="hostReserveGiB", ge=0, le=1024, description="Unified memory kept for the host."
    )

    @model_validator(mode="after")
    def _named_or_autoscaled(self) -> Self:
        if self.nodes and self.count is not None:
            raise InvalidValueError("a pool has either `nodes` or `count`", "remove one of the two")
        if not self.nodes and (self.count is None or not self.selector):
            raise InvalidValueError(
                "the pool does not say which nodes it has",
                "list them under `nodes`, or give both `count` and `selector` for an autoscaled group",
            )
        return self

    @property
    def card(self) -> Card:
        if isinstance(self.gpu, CustomCard):
            known = find_card(self.gpu.name) or other_card(self.gpu.name, None, vendor=self.gpu.vendor)
            return known._replace(memory_mib=self.gpu.memory_mib)
        card = find_card(self.gpu)
        assert card is not None  # The field's validator refused any other name.
        return card

    @property
    def mode(self) -> str:
        return self.sharing.mode

    @property
    def size(self) -> int:
        return len(self.nodes) or self.count or 0

    @property
    def node_taints(self) -> tuple[Taint, ...]:
        return tuple(Taint(taint.key, taint.value, taint.effect) for taint in self.taints)
