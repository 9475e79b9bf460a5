"""A queue of names that need attention. A name waits once, and is never handled by two threads at a time."""

import heapq
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class WorkQueue:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._heap: list[tuple[float, str]] = []
        self._due: dict[str, float] = {}
        self._busy: set[str] = set()

    def add(self, name: str, delay: float = 0) -> None:
        due = time.monotonic() + delay
        with self._changed:
            if due < self._due.get(name, float("inf")):
                self._due[name] = due
                heapq.heappush(self._heap, (due, name))
                self._changed.notify()

    @contextmanager
    def take(self) -> Iterator[str]:
        with self._changed:
            name = self._next()
            self._busy.add(name)
        try:
            yield name
        finally:
            with self._changed:
                self._busy.remove(name)
                if name in self._due:
                    heapq.heappush(self._heap, (self._due[name], name))
                    self._changed.notify()

    def _next(self) -> str:
        while True:
            wait = self._heap[0][0] - time.monotonic() if self._heap else 60
            if wait > 0:
                self._changed.wait(min(wait, 60))
                continue
            due, name = heapq.heappop(self._heap)
            if self._due.get(name) == due and name not in self._busy:
                del self._due[name]
                return name
