"""Turns woa's values into those that JSON can hold."""

import dataclasses
from collections.abc import Mapping
from pathlib import PurePath

from woa.system.redact import MASK, redact, redact_words
from woa.system.secret_names import is_secret_name


def plain(value: object) -> object:
    """A copy with dicts for dataclasses, text for paths, and no credentials."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain_item(str(key), item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value) and any(it[:1] == "-" for it in value):
            return redact_words(value)
        return [plain(item) for item in value]
    return redact(str(value)) if isinstance(value, str | PurePath) else value


def _plain_item(key: str, item: object) -> object:
    return MASK if isinstance(item, str) and is_secret_name(key) else plain(item)
