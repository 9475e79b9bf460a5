"""Where a piece of input came from, and the error for input that cannot be used."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

KeyPath = tuple[str | int, ...]


class Source(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


Locate = Callable[[KeyPath], Source]


class Mistake(NamedTuple):
    at: Source
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.at}: {self.message}\n  fix: {self.fix}"


class InputError(Exception):
    """Input that is unreadable or of the wrong shape, with every mistake found in it."""

    def __init__(self, *mistakes: Mistake) -> None:
        super().__init__("\n".join(map(str, mistakes)))
        self.mistakes = mistakes


def unusable(at: Source, message: str, fix: str) -> InputError:
    return InputError(Mistake(at, message, fix))


def dotted(path: KeyPath) -> str:
    """Spell a path as a user would: `toolkit.env[0].value`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    import difflib  # Only mistakes need it, so a clean run does not pay for the import.

    by_folded = {choice.casefold(): choice for choice in choices}
    folded = word.casefold()[:200]
    unfinished = [choice for choice in by_folded if len(folded) > 2 and choice.startswith(folded)]
    matches = sorted(unfinished, key=len) or difflib.get_close_matches(folded, by_folded, n=1, cutoff=0.65)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A fix for an unknown name: the nearest choice, or else the list."""
    names = list(choices)
    if match := closest(word, names):
        return f"did you mean {match!r}?"
    return f"use one of: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}" if names else "remove it"
