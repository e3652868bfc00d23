"""Typed settings, and the messages for those that do not fit their types."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from general_env.errors import UserError, quoted, unknown
from general_env.settings.document import Document, document_in, dotted
from general_env.settings.idle import Idle
from general_env.settings.parsing import KeyPath

_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_EXPECTED = {
    "bool": "true or false",
    "string": "a name",
    "tuple": "a list such as [a, b]",
    "list": "a list such as [a, b]",
    "dict": "settings of the form 'key: value'",
    "model": "settings of the form 'key: value'",
}


class Mistake(ValueError):
    """The error that a check of a whole section raises. Its `path` names the setting inside that is to blame."""

    def __init__(self, path: KeyPath, cause: str) -> None:
        super().__init__(cause)
        self.path = path


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    keys_a_copy_may_lack: ClassVar[frozenset[str]] = frozenset()

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if data is None:  # A section whose lines are all commented out.
            return {}
        for key in data if isinstance(data, Mapping) else ():
            if key not in cls.model_fields:
                raise Mistake((key,), cls._unknown_key(key))
        return data

    def changes_from(self, usual: "Settings") -> dict[str, Any]:
        """The settings in which these differ, by dotted key."""
        others, own = (dict(dotted(settings.model_dump(mode="json"))) for settings in (usual, self))
        return {key: value for key, value in own.items() if value != others.get(key)}

    def idle_keys(self) -> Iterator[Idle]:
        """The keys that have no effect beside the others' values."""
        return iter(())

    def refuse_idle_keys(self, document: Document) -> None:
        """For a document of which these settings were made. One that gives every key is a copy, and passes."""
        if document.data.keys() >= type(self).model_fields.keys() - self.keys_a_copy_may_lack:
            return
        for idle in self.idle_keys():
            path = _given_at(document, tuple(idle.key.split(".")))
            if path and document.file_of(path) not in self.named_files().values():
                raise document.error(path, str(idle))

    @classmethod
    def named_files(cls) -> dict[str, Path]:
        """The bundled files of these settings, whose names can stand in place of a path."""
        return {}

    @classmethod
    def include_files(cls, document: Document, at: KeyPath) -> None:
        """Replace each setting that names a file with that file's contents. Web requests never call this."""

    @classmethod
    def uploaded(cls, text: str, file: Path) -> Document:
        """The settings that a file stands for when it is brought to the table."""
        return document_in(text, file)

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        for name, field in cls.model_fields.items():
            for section in (field.annotation, *get_args(field.annotation)):
                inner = str(key).removeprefix(f"{name}.")
                if isinstance(section, type) and inner in getattr(section, "model_fields", ()):
                    return f"unknown key {quoted(key)} here. Did you mean '{name}.{inner}', indented under '{name}:'?"
        return unknown("key", key, cls.model_fields)


def _given_at(document: Document, path: KeyPath) -> KeyPath | None:
    """Where the document gives that key, if it does. Where its section is a list, that is in the first such item."""
    if isinstance(items := document.get(path[:-1]), list):
        having = (index for index, item in enumerate(items) if isinstance(item, Mapping) and path[-1] in item)
        return next(((*path[:-1], index, path[-1]) for index in having), None)
    return None if document.get(path) is None else path


Model = TypeVar("Model", bound=Settings)


def validate(model: type[Model], document: Document, at: KeyPath = ()) -> Model:
    """Turn a part of a document into typed settings, or raise a `UserError` that quotes the line to blame."""
    try:
        return model.model_validate(document.get(at))
    except ValidationError as errors:
        error = errors.errors()[0]
    path, context = at + error["loc"], error.get("ctx", {})
    if isinstance(mistake := context.get("error"), Mistake):
        raise document.error(path + mistake.path, str(mistake))
    name = ".".join(key for key in path if isinstance(key, str))
    raise document.error(path, _cause(name, error, context))


def _cause(name: str, error: Mapping[str, Any], context: Mapping[str, Any]) -> str:
    given = error["input"]
    if "error" in context:
        own_sentence = isinstance(context["error"], UserError)
        return str(context["error"]) if own_sentence else f"{name} {context['error']}"
    if error["type"] == "missing" or given is None:
        return f"{name} has no value"
    if error["type"] == "literal_error":
        return unknown(name, given, re.findall(r"'([^']*)'", context["expected"]))
    for limit, words in _LIMITS.items():
        if limit in context:
            return f"{name} is out of range: it must be {words} {context[limit]:,}, not {given}"
    if expected := _EXPECTED.get(error["type"].split("_")[0]):
        return f"{name} must be {expected}, not {quoted(given)}"
    return f"{name}: {error['msg']}"
