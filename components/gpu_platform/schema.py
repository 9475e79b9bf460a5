"""The JSON Schema of a stack file, generated from the models."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from gpu_platform.core.tree import Values
from gpu_platform.spec import PlatformSpec
from gpu_platform.stack_file import SPEC_KEY

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        """Null only means "left out", and offering it would clutter every completion."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if key != "default" or value not in (None, [], {})}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().model_schema(schema)
        if "const" in found["properties"].get("mode", {}):
            found["properties"]["mode"].setdefault("description", found["description"])
            found["required"] = ["mode", *found.get("required", ())]
        return found

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        """A bound on a type that has a validator comes out under pydantic's own name for it."""
        return {_BOUNDS.get(key, key): value for key, value in super().generate_inner(schema).items()}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        """pydantic states a key pattern so that any other key passes unchecked."""
        found = super().dict_schema(schema)
        for pattern, values in found.pop("patternProperties", {}).items():
            found |= {"additionalProperties": values, "propertyNames": {"pattern": pattern}}
        return found


def stack_schema() -> Values:
    spec = PlatformSpec.model_json_schema(schema_generator=_ForEditors)
    definitions = spec.pop("$defs")
    config = {"type": "object", "properties": {SPEC_KEY: spec}, "required": [SPEC_KEY]}
    return {
        "$schema": _ForEditors.schema_dialect,
        "title": "A gpu-platform stack file",
        "type": "object",
        "properties": {"config": config},
        "required": ["config"],
        "$defs": definitions,
    }
