"""Samples, a test's changes to them, and Prometheus's text format."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

_STARTED = time.monotonic()


@dataclass(frozen=True)
class Sample:
    name: str
    value: float
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Injection:
    name: str
    value: float | None
    node: str | None
    labels: dict[str, str]

    def apply(self, node: str, samples: Iterable[Sample]) -> list[Sample]:
        """A label that a series has selects it, and one that it lacks is added. No series is ever created."""
        changed = []
        for sample in samples:
            named = sample.name == self.name and self.node in (None, node)
            if not (named and all(sample.labels.get(key, value) == value for key, value in self.labels.items())):
                changed.append(sample)
            elif self.value is not None:
                changed.append(replace(sample, value=self.value, labels=sample.labels | self.labels))
        return changed


def uptime() -> float:
    return time.monotonic() - _STARTED


def exposition(samples: Iterable[Sample]) -> str:
    lines = []
    for sample in sorted(samples, key=lambda sample: sample.name):
        labels = ",".join(f'{key}="{_escaped(value)}"' for key, value in sample.labels.items())
        lines.append(f"{sample.name}{{{labels}}} {sample.value}\n")
    return "".join(lines)


def _escaped(value: str) -> str:
    return value.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
