"""YAML in and out. Reading keeps line numbers and has limits, which PyYAML's own constructors do not."""

import json
import re
from collections.abc import Iterable
from typing import Any

import yaml
from yaml import AliasEvent, DocumentStartEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from gpu_platform.core.source import InputError, Mistake, Source, unusable
from gpu_platform.core.tree import YamlBlock, YamlFloat, YamlList, YamlMap, plain

MAX_DEPTH = 100
MAX_ALIAS_EXPANSION = 200_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def _spellings(value: bool | None, *words: str) -> dict[str, bool | None]:
    return {form: value for word in words for form in (word, word.capitalize(), word.upper())}


# Pulumi reads stack files as YAML 1.2. Helm and kubectl read YAML 1.1, where `on` and `no` are booleans too.
PULUMI_WORDS = _spellings(None, "null", "~", "") | _spellings(True, "true") | _spellings(False, "false")
KUBERNETES_WORDS = PULUMI_WORDS | _spellings(True, "yes", "on", "y") | _spellings(False, "no", "off", "n")
_NUMBER = re.compile(
    r"[-+]?(?:(?P<octal>0[0-7]{1,20})|(?P<whole>0|[1-9][0-9_]{0,19}|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,20})"
    r"|(?:[0-9]{1,40}\.[0-9]{0,40}|\.[0-9]{1,40}|[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?)"
)
_JSON = re.compile(r'[\s\[]*\{\s*"')
# What pasting and merging leave in a file, for which the parser blames a later line.
_STRAYS = (
    (r"^<<<<<<< ", "holds merge conflict markers", "finish the merge"),
    (r"^```", "holds a Markdown code fence", "remove the lines of backticks"),
    (r"^[^#\n]*[:-]\u00a0", "has a non-breaking space, which YAML does not count as a space", "type a plain space"),
    (r"^ *//", "has a // comment, which neither YAML nor JSON allows", "remove it"),
)
_TEMPLATE = re.compile(r"^[^#\n]*?\{\{", re.MULTILINE)


def parse_documents(
    text: str,
    file: str,
    *,
    words: dict[str, bool | None] = KUBERNETES_WORDS,
    lines_before: int = 0,
    duplicates: list[Mistake] | None = None,
) -> list[Any]:
    """Every non-empty document. A repeated key keeps its last value, and is added to `duplicates` if given."""
    text = _json_as_yaml(text) if _JSON.match(text) else text
    try:
        return _Reader(text, file, words, lines_before + 1, duplicates).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise _syntax_error(text, file, lines_before, mark.line if mark else 0, error.problem or "") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise unusable(Source(file, lines_before + line), "holds a control character", "remove it") from None
    except UnicodeError:
        raise unusable(Source(file), "holds an invalid Unicode character", "remove it") from None


def _json_as_yaml(text: str) -> str:
    """JSON is YAML but for two things: escaped surrogate pairs, and the stream of values that `jq` prints."""
    text = re.sub(r"\\\\|(?i:\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", _joined_pair, text) if "\\u" in text else text
    return re.sub(r"\}([ \t]*\n\s*)\{", r"}\1--- {", text)


def _joined_pair(match: re.Match[str]) -> str:
    return match[0] if len(match[0]) == 2 else json.loads(f'"{match[0]}"')


def unrendered_template(at: Source) -> InputError:
    return unusable(at, "is an unrendered template", "render it first: helm template CHART | gpu-platform check -")


def _syntax_error(text: str, file: str, lines_before: int, index: int, problem: str) -> Exception:
    lines = text.split("\n")
    index = min(index, len(text.rstrip("\n").split("\n")) - 1)
    at = Source(file, lines_before + index + 1)
    if template := _TEMPLATE.search("\n".join(lines[: index + 1])):
        at = Source(file, lines_before + text.count("\n", 0, template.start()) + 1)
        return unrendered_template(at)
    indent = lines[index][: len(lines[index]) - len(lines[index].lstrip())]
    if indent.strip(" "):
        culprit = "a tab" if "\t" in indent else "a non-breaking space"
        return unusable(at, f"is indented with {culprit}, which YAML does not allow", "indent with plain spaces")
    read = "\n".join(lines[: index + 2])
    for pattern, message, fix in _STRAYS:
        if stray := re.search(pattern, read, re.MULTILINE):
            return unusable(Source(file, lines_before + read.count("\n", 0, stray.start()) + 1), message, fix)
    return unusable(at, f"is not valid YAML: {problem}", "check the indentation, quotes and brackets here and above")


class _Reader:
    def __init__(
        self, text: str, file: str, words: dict[str, bool | None], first_line: int, duplicates: list[Mistake] | None
    ) -> None:
        self.next_event = _Loader(str(text)).get_event  # The C parser refuses a subclass of str.
        self.file, self.first_line, self.duplicates = file, first_line, duplicates
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.expansion = 0
        # A node list repeats the same few keys and words, so each is resolved and stored once.
        self.shared: dict[str, str] = {}
        self.resolved: dict[str, Any] = dict(words)

    def documents(self) -> list[Any]:
        documents = []
        while (event := self.next_event()) is not None:
            if type(event) is DocumentStartEvent:
                self.anchors.clear()
                documents.append(self.value(self.next_event(), 0))
        return [document for document in documents if document is not None]

    def value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is ScalarEvent:
            value = self.quoted(event) if event.style or event.tag else self.resolved.get(event.value, ...)
            if value is ...:
                value = self.resolved[event.value] = _plain_scalar(event.value)
        elif kind is AliasEvent:
            return self.alias(event, depth)
        elif depth >= MAX_DEPTH:
            raise unusable(self.at(event), f"is nested deeper than the limit of {MAX_DEPTH} levels", "flatten it")
        else:
            value = self.mapping(event, depth + 1) if kind is MappingStartEvent else self.sequence(event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = (value, *_size_and_depth(value))
        return value

    def quoted(self, event: Any) -> Any:
        """A scalar with quotes, a block style or a tag."""
        text = event.value
        if event.style == "|":
            block = YamlBlock(text)
            block.source = self.at(event)
            return block
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return self.shared.setdefault(text, text)
        return self.resolved[text] if text in self.resolved else _plain_scalar(text)

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise unusable(self.at(event), "uses an alias with no anchor above it", "define the anchor, or quote the *")
        value, size, height = self.anchors[event.anchor]
        self.expansion += size
        if self.expansion > MAX_ALIAS_EXPANSION or depth + height > MAX_DEPTH:
            message = f"its aliases expand past the limit of {MAX_ALIAS_EXPANSION:,} values or {MAX_DEPTH} levels"
            raise unusable(self.at(event), message, "use fewer nested aliases")
        return value

    def sequence(self, start: Any, depth: int) -> YamlList:
        items = YamlList()
        items.file, items.line, items.lines = self.file, start.start_mark.line + self.first_line, []
        while type(event := self.next_event()) is not SequenceEndEvent:
            items.lines.append(event.start_mark.line + self.first_line)
            items.append(self.value(event, depth))
        return items

    def mapping(self, start: Any, depth: int) -> YamlMap:
        entries = YamlMap()
        lines: dict[str, int] = {}
        entries.file, entries.line, entries.lines = self.file, start.start_mark.line + self.first_line, lines
        inherited: list[Any] = []
        next_event, first_line, share = self.next_event, self.first_line, self.shared.setdefault
        while type(event := next_event()) is not MappingEndEvent:
            key = event.value if type(event) is ScalarEvent and not event.anchor else self.unusual_key(event, depth)
            value = self.value(next_event(), depth)
            if key == "<<" and not getattr(event, "style", None):
                inherited += value if isinstance(value, list) else [value]
                continue
            if key in lines and self.duplicates is not None:
                message = f"the key {key[:80]!r} is already set on line {lines[key]}"
                self.duplicates.append(Mistake(self.at(event), message, "keep one of the two"))
            key = share(key, key)
            entries[key] = value
            lines[key] = event.start_mark.line + first_line
        for parent in inherited:
            if not isinstance(parent, YamlMap):
                raise unusable(self.at(start), "merges something that is not a map", "point << at a map's anchor")
            for key in [key for key in parent if key not in lines]:
                entries[key], lines[key] = parent[key], parent.lines[key]
        return entries

    def unusual_key(self, event: Any, depth: int) -> str:
        if type(event) is ScalarEvent or type(event) is AliasEvent:
            key = self.value(event, depth)
            if not isinstance(key, dict | list):
                return str(key)
        raise yaml.MarkedYAMLError(problem="a map or list is used as a key", problem_mark=event.start_mark)

    def at(self, event: Any) -> Source:
        return Source(self.file, event.start_mark.line + self.first_line)


def _plain_scalar(text: str) -> Any:
    number = text[0] in "0123456789-+." and _NUMBER.fullmatch(text)
    if not number:
        return text
    if number.lastgroup:
        return int(text.replace("_", ""), 8 if number.lastgroup == "octal" else 0)
    decimal = YamlFloat(text)
    decimal.text = text
    return decimal


def _size_and_depth(value: Any) -> tuple[int, int]:
    if not isinstance(value, dict | list):
        return 1, 0
    children = [_size_and_depth(child) for child in (value.values() if isinstance(value, dict) else value)]
    return 1 + sum(size for size, _ in children), 1 + max((depth for _, depth in children), default=0)


class _Writer(_Dumper):  # type: ignore[misc,valid-type]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(writer: Any, text: str) -> Any:
    # PyYAML leaves `y` and `1e3` bare, and Go's readers then see a boolean and a number.
    ambiguous = text in KUBERNETES_WORDS or text == "<<" or _NUMBER.fullmatch(text)
    style = "|" if "\n" in text else '"' if ambiguous else None
    return writer.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Writer.add_representer(str, _represent_text)


def dump_documents(documents: Iterable[Any]) -> str:
    text: str = yaml.dump_all(map(plain, documents), Dumper=_Writer, sort_keys=False, allow_unicode=True, width=10_000)
    return text


def dump(document: Any) -> str:
    return dump_documents([document])
