"""The base of every spec model, and the field types that they share."""

import re
from collections.abc import Callable, Collection
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, core_schema

from gpu_platform.core.source import suggest
from gpu_platform.core.tree import as_text


class InvalidValueError(ValueError):
    """Raised by a validator, to give the user a cause and a fix."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(f"{message} ({fix})")
        self.message, self.fix = message, fix


class Model(BaseModel):
    """Frozen, camelCase in YAML and snake_case in Python, with unknown keys refused."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        validate_by_name=True,
        allow_inf_nan=False,
        defer_build=True,  # One schema for the whole spec builds faster than one per class.
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_keys_are_absent(cls, data: Any) -> Any:
        """Commenting out a section's body leaves `section:`, which means the default."""
        if not isinstance(data, dict) or None not in data.values():
            return data
        known = {field.alias for field in cls.model_fields.values()}
        return {key: value for key, value in data.items() if value is not None or key not in known}


class Check:
    """A validator of ours, with what the JSON Schema should say of it, so that editors know the rule too."""

    def __init__(self, validate: Callable[[Any], Any], **schema: Any) -> None:
        self.validate, self.schema = validate, schema

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self.validate, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {**handler(schema), **self.schema}


def matching(pattern: str, what: str, fix: str) -> Check:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise InvalidValueError(f"{text[:80]!r} is not {what}", fix)
        return text

    return Check(check, pattern=f"^(?:{pattern})$")


def one_of(choices: Collection[str], what: str) -> Check:
    def check(text: str) -> str:
        if text not in choices:
            raise InvalidValueError(f"{text[:80]!r} is not {what}", suggest(text, choices))
        return text

    return Check(check, enum=list(choices))


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise InvalidValueError(f"expected a whole number, found {as_text(value)}", "write a number")
    return value


def _text_kept_exact(value: Any) -> Any:
    if isinstance(value, float):
        text = as_text(value)
        raise InvalidValueError(f"YAML reads the unquoted {text} as the number {float(value)}", f'quote it: "{text}"')
    return as_text(value) if isinstance(value, int) else value


_DNS_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_NAME_PART = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_SUBDOMAIN = rf"(?=[^/]{{1,253}}(/|$)){_DNS_LABEL}(\.{_DNS_LABEL})*"

Whole = Annotated[int, BeforeValidator(_no_boolean)]
Text = Annotated[str, BeforeValidator(_text_kept_exact)]
Port = Annotated[Whole, Field(ge=1, le=65535)]
DnsLabel = Annotated[Text, matching(_DNS_LABEL, "a valid name", "use up to 63 lower-case letters, digits and '-'")]
ObjectName = Annotated[Text, matching(_SUBDOMAIN, "a valid name", "use lower-case letters, digits, '-' and '.'")]
LabelKey = Annotated[Text, matching(rf"({_SUBDOMAIN}/)?{_NAME_PART}", "a label key", "write name or prefix/name")]
LabelValue = Annotated[
    Text, matching(rf"({_NAME_PART})?", "a label value", "use up to 63 letters, digits, '-', '_' and '.'")
]
VersionText = Annotated[
    Text, matching(r"v?[0-9]{1,9}(\.[0-9]{1,9}){0,3}([-+][-.\w]{1,60})?", "an exact version", "write it like 1.2.3")
]
Registry = Annotated[
    str,
    matching(
        r"[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)*/?",
        "an image registry",
        "write a host and an optional path with no scheme, such as registry.example.com/gpu",
    ),
    AfterValidator(lambda registry: registry.rstrip("/")),
]
