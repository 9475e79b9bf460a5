"""How a chart's Go templates use each value, found by following `with`, variables and `index` without rendering."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gpu_platform.chart_index.index import EVERY_ENTRY

Key = tuple[str, ...]


class Use(Enum):
    READ = auto()
    TESTED = auto()  # Its truth decides something.
    PRINTED = auto()
    COPIED = auto()  # By toYaml, so whatever is under it reaches the cluster as it was written.
    RANGED = auto()
    PASSED = auto()  # To a function, or into a variable that this walk loses sight of.
    INSPECTED = auto()  # Its type is looked at, here or perhaps in a helper, so several types may do.
    ENTERED = auto()  # A field of it is read.
    ENTERED_UNGUARDED = auto()  # Also when it is null, which stops the rendering.


Uses = defaultdict[Key, set[Use]]

_STRING = r'"(?:\\.|[^"\\])*"|`[^`]*`'
_ACTION = re.compile(rf"\{{\{{-?\s*(?:/\*.*?\*/\s*|((?:{_STRING}|.)*?))-?\}}\}}", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|\)(?:\.\w+)*|[(|,]|:?=|[^\s()|,:=]+")
_BY_FUNCTION = {
    **dict.fromkeys(("eq", "ne", "lt", "le", "gt", "ge", "len"), Use.READ),
    **dict.fromkeys(("not", "empty", "and", "or", "ternary"), Use.TESTED),
    **dict.fromkeys(("kindIs", "kindOf", "typeIs", "typeOf", "include", "template", "dict", "list"), Use.INSPECTED),
    **dict.fromkeys(("toYaml", "toJson"), Use.COPIED),
    **dict.fromkeys(("quote", "squote", "indent", "nindent", "printf", "trim", "trunc", "int", "tpl"), Use.PRINTED),
    "fromYaml": Use.PRINTED,
}


class _Operand(NamedTuple):
    keys: tuple[Key, ...] = ()  # The values that it may stand for.
    literal: str | None = None


class _Scope(NamedTuple):
    dot: _Operand
    variables: dict[str, _Operand]
    guarded: set[Key]


def template_uses(templates: list[str]) -> Uses:
    uses: Uses = defaultdict(set)
    for template in templates:
        walker = _Walker(uses)
        for action in _ACTION.findall(template):
            if tokens := _TOKEN.findall(action):
                walker.action(tokens)
    return uses


class _Walker:
    def __init__(self, uses: Uses) -> None:
        self.uses = uses
        self.scopes = [_Scope(_Operand(), {}, set())]
        self.seen: set[Key] = set()  # In the current action, where `and X X.y` guards X.

    def action(self, tokens: list[str]) -> None:
        self.seen = set()
        word = tokens[0]
        if word in ("end", "else") and len(self.scopes) > 1:
            self.scopes.pop()
        if word == "else":
            self.block(tokens[1] if tokens[1:] else "if", tokens[2:])
        elif word in ("if", "with", "range", "define", "block"):
            self.block(word, tokens[1:])
        elif tokens[1:2] in ([":="], ["="]):
            variables = self.scopes[-1].variables
            value = self.pipeline(iter(tokens[2:]))
            # An assignment outlives its block, and so leaves what this walk can follow.
            self.mark(value, Use.PASSED if tokens[1] == "=" else Use.READ)
            variables[word] = value
        elif word != "end":
            self.mark(self.pipeline(iter(tokens)), Use.PRINTED)

    def block(self, word: str, tokens: list[str]) -> None:
        split = tokens.index(":=") + 1 if ":=" in tokens else 0
        value, outer = self.pipeline(iter(tokens[split:])), self.scopes[-1]
        self.mark(value, Use.RANGED if word == "range" else Use.TESTED)
        if word == "range":
            value = _Operand(tuple((*key, EVERY_ENTRY) for key in value.keys))
        # Of `$key, $value :=` only the last is a value.
        bound = dict.fromkeys(tokens[:split], _Operand()) | ({tokens[split - 2]: value} if split else {})
        dot = {"if": outer.dot, "with": value, "range": value}.get(word, _Operand())
        self.scopes.append(_Scope(dot, outer.variables | bound, outer.guarded | self.seen))

    def pipeline(self, tokens: Iterator[str]) -> _Operand:
        function, operands, piped, closing = "", list[_Operand](), list[_Operand](), ""
        for token in tokens:
            if token.startswith(")"):
                closing = token
                break
            if token == "|":
                function, operands, piped = "", [], [self.call(function, operands + piped)]
            elif token[0].isalpha() and not function and not operands:
                function = token
            else:
                operands.append(self.pipeline(tokens) if token == "(" else self.operand(token))
        result = self.call(function, operands + piped)
        self.seen.update(result.keys)  # A field of `(X)` is empty, and no error, when X is null.
        return self.fields(result, closing.split(".")[1:])

    def operand(self, token: str) -> _Operand:
        if token[0] in '"`':
            return _Operand(literal=token[1:-1])
        start, *names = token.rstrip(".").split(".")
        if "Values" in names:
            return self.fields(_Operand(((),)), names[names.index("Values") + 1 :])
        scope = self.scopes[-1]
        return self.fields(scope.variables.get(start, _Operand()) if start else scope.dot, names)

    def fields(self, base: _Operand, names: list[str]) -> _Operand:
        for name in names:
            for key in base.keys:
                guarded = key in self.seen or key in self.scopes[-1].guarded
                self.uses[key] |= {Use.ENTERED} if guarded else {Use.ENTERED, Use.ENTERED_UNGUARDED}
            base = _Operand(tuple((*key, name) for key in base.keys))
            self.mark(base, Use.READ)
        self.seen.update(base.keys)
        return base

    def call(self, function: str, operands: list[_Operand]) -> _Operand:
        if function == "dig":
            function, operands = "index", [*operands[-1:], *operands[:-2]]
        names = [operand.literal for operand in operands[1:] if operand.literal is not None]
        if function in ("index", "get", "hasKey") and names and len(names) == len(operands) - 1:
            found = self.fields(operands[0], names)
            return _Operand() if function == "hasKey" else found
        every = _Operand(tuple(key for operand in operands for key in operand.keys))
        if not function:
            return operands[0] if operands else every
        if function in ("default", "coalesce", "required"):
            return every
        self.mark(every, _BY_FUNCTION.get(function, Use.PASSED))
        return every if function in ("or", "ternary") else _Operand()

    def mark(self, operand: _Operand, use: Use) -> None:
        for key in operand.keys:
            self.uses[key].add(use)
