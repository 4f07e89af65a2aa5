"""Writes the JSON schema of woa.toml from the recipe's model. Run it after changing the model."""

import dataclasses
import json
import types
import typing

from woa.formats.toml import canonical_key
from woa.recipes.load import BUILT_IN
from woa.recipes.model import Recipe

FILE = BUILT_IN / "woa.schema.json"
_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean"}


def schema_of(kind):
    shape, arguments = typing.get_origin(kind), typing.get_args(kind)
    if shape in (types.UnionType, typing.Union):
        options = [schema_of(option) for option in arguments if option is not types.NoneType]
        return {"anyOf": options} if options[1:] else options[0]
    if shape is typing.Literal:
        return {"enum": list(arguments)}
    if shape is tuple:
        return {"type": "array", "items": schema_of(arguments[0])}
    if shape is dict:
        names = {} if arguments[0] is str else {"propertyNames": schema_of(arguments[0])}
        return {"type": "object", **names, "additionalProperties": schema_of(arguments[1])}
    return table_of(kind) if dataclasses.is_dataclass(kind) else {"type": _PLAIN[kind]}


def table_of(kind):
    hints, keys, required = typing.get_type_hints(kind), {}, []
    for field in dataclasses.fields(kind):
        key = canonical_key(field.name)
        keys[key] = schema_of(hints[field.name])
        if field.default is field.default_factory is dataclasses.MISSING:
            required.append(key)
        elif type(field.default) in _PLAIN and field.default != "":
            keys[key]["default"] = field.default
    table = {"type": "object", "properties": keys, "additionalProperties": False}
    return table | ({"required": required} if required else {})


def text():
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A recipe for woa"}
    return json.dumps(head | schema_of(Recipe), indent=2) + "\n"


if __name__ == "__main__":
    FILE.write_text(text(), "utf-8", newline="\n")
