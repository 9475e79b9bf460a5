"""The `volcano` section."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from gpu_platform.core.model import InvalidValueError, LabelKey, Model, ObjectName, Registry, Text, Whole, matching
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.tree import as_text
from gpu_platform.volcano.names import ROOT_QUEUE, VGPU_MEMORY

_INT32 = 2**31 - 1


def _as_quantity(value: Any) -> str:
    text = re.sub(r"\s*([KMGT]i)B?$", r"\1", as_text(value)[:80])
    amount = parse_quantity(text)
    if amount is None or amount < 0:
        raise InvalidValueError(f"{as_text(value)[:80]!r} is not an amount", "write it like 8, 500m or 64Gi")
    return text


def _vgpu_memory_has_a_unit(amounts: dict[str, str]) -> dict[str, str]:
    if VGPU_MEMORY in amounts and not amounts[VGPU_MEMORY].endswith(("Mi", "Gi", "Ti")) and amounts[VGPU_MEMORY] != "0":
        raise InvalidValueError(
            f"{VGPU_MEMORY}: {amounts[VGPU_MEMORY]} would change its meaning with the memory factor",
            "write it in MiB or GiB, such as 80Gi; it is converted to the plugin's units",
        )
    return amounts


def _not_root(name: str) -> str:
    if name == ROOT_QUEUE:
        raise InvalidValueError(
            "the queue 'root' is Volcano's own and stands for the whole cluster", "give the queue another name"
        )
    return name


Amounts = Annotated[
    dict[LabelKey, Annotated[str, BeforeValidator(_as_quantity, json_schema_input_type=str | float)]],
    AfterValidator(_vgpu_memory_has_a_unit),
]
Word = Annotated[str, matching(r"[A-Za-z][-\w.]{0,62}", "a name", "use letters, digits and '-'")]


class QueueSpec(Model):
    """A share of the cluster. Amounts are by resource name; write volcano.sh/vgpu-memory in Mi or Gi."""

    weight: Whole = Field(1, ge=1, le=65535, description="Its share against other queues, while none has `deserved`.")
    capability: Amounts = Field({}, description="The most that it may use.")
    deserved: Amounts = Field({}, description="Its share: others may borrow it, and it is taken back on demand.")
    guarantee: Amounts = Field({}, description="Kept free for it, even when it is idle. At most `deserved`.")
    parent: ObjectName = Field(ROOT_QUEUE, description="The queue whose resources it divides with its siblings.")
    reclaimable: bool | None = Field(None, description="False lets it keep what it has borrowed.")
    priority: Whole | None = Field(None, ge=0, le=_INT32, description="A higher one is served first.")


class PluginSpec(Model):
    """One scheduler plugin."""

    enabled: bool = Field(True, description="False drops a plugin that would be on by default.")
    arguments: dict[str, Any] = Field({}, description="Merged over the arguments that we derive.")
    options: dict[Annotated[str, matching(r"enable\w+", "an option", "write it like enablePreemptable")], bool] = Field(
        {}, description="Switches of its extension points, such as enablePreemptable."
    )


class SchedulerSpec(Model):
    """The scheduler's configuration. Any change restarts the scheduler."""

    placement: Literal["binpack", "spread"] = Field(
        "binpack", description="Fill nodes and cards one by one, which keeps whole ones free, or use them evenly."
    )
    actions: tuple[Word, ...] | None = Field(
        None, min_length=1, description="In order. By default enqueue, allocate, backfill, and reclaim if it is needed."
    )
    plugins: dict[Word, Annotated[PluginSpec, BeforeValidator(lambda plugin: {} if plugin is None else plugin)]] = (
        Field({}, description="By name: plugins to add, change or drop.")
    )


class ImageSpec(Model):
    """Volcano's images, when they are built from source."""

    registry: Registry | None = Field(None, description="Holds volcanosh/vc-scheduler and the others.")
    tag: Annotated[Text, matching(r"\w[-\w.]{0,127}", "an image tag", "write it like v1.15.1-patched")] | None = Field(
        None, description="The default is the chart's version."
    )
    pull_secret: ObjectName | None = Field(None, description="An existing Secret in Volcano's namespace.")


class VolcanoSpec(Model):
    """Volcano, for gang scheduling, queues and vGPU."""

    enabled: bool | None = Field(None, description="By default on when this section is used or a pool has mode vgpu.")
    protect: bool = Field(True, description="Refuse to uninstall it, since that deletes every Volcano Job and Queue.")
    queues: dict[
        Annotated[ObjectName, AfterValidator(_not_root)],
        Annotated[QueueSpec, BeforeValidator(lambda queue: {} if queue is None else queue)],
    ] = Field({}, description="By name. `default` is Volcano's own: it is changed, never created or deleted.")
    scheduler: SchedulerSpec = Field(default_factory=SchedulerSpec.model_construct)
    image: ImageSpec = Field(default_factory=ImageSpec.model_construct)
