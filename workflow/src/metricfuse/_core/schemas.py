"""Check settings against a JSON Schema, with messages that name the key."""

import json
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, reduce
from operator import getitem
from typing import Any

from metricfuse._core.errors import InputError

Schema = dict[str, Any]

COUNT: Schema = {"type": "integer", "minimum": 1}
WHOLE: Schema = {"type": "integer", "minimum": 0}
POSITIVE: Schema = {"type": "number", "exclusiveMinimum": 0}
NON_NEGATIVE: Schema = {"type": "number", "minimum": 0}
BOOLEAN: Schema = {"type": "boolean"}


def only(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def or_auto(schema: Schema) -> Schema:
    return {"if": {"const": "auto"}, "else": schema}


def validate(instance: Any, schema: Schema, where: str) -> None:
    """Raise InputError for a bad instance. Numbers given as text are converted in place."""
    validator = _validator_class()(schema)
    # Snakemake passes every value nested in --config as text, and YAML reads 1e-3 as text.
    for error in list(validator.iter_errors(instance)):
        expects_number = error.validator == "type" or "minimum" in error.schema
        if expects_number and isinstance(error.instance, str) and error.absolute_path:
            *parents, key = error.absolute_path
            with suppress(ValueError):
                reduce(getitem, parents, instance)[key] = json.loads(error.instance)
    if errors := list(validator.iter_errors(instance)):
        raise InputError("\n".join(dict.fromkeys(_explained(error, where) for error in errors)))


@cache
def _validator_class() -> Any:
    from jsonschema import Draft202012Validator, validators  # Slow to import.

    # JSON Schema takes 20.0 for an integer; the library does not.
    types = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, x: type(x) is int)
    return validators.extend(Draft202012Validator, type_checker=types)


def _explained(error: Any, where: str) -> str:
    place = ".".join(filter(None, [where, *map(str, error.absolute_path)]))
    return f"{place}: {_problem(error)}" if place else _problem(error)


def _problem(error: Any) -> str:
    if error.validator == "additionalProperties":
        known = list(error.schema.get("properties", ()))
        unknown = next(key for key in error.instance if key not in known)
        if guesses := get_close_matches(str(unknown), known, n=1):
            return f"unknown key {unknown!r}; did you mean {guesses[0]!r}?"
        return f"unknown key {unknown!r}; the keys are: {', '.join(known) or 'none'}"
    if error.validator in ("pattern", "not", "const") and "description" in error.schema:
        return f"{error.instance!r} is not allowed. {error.schema['description']}"
    return error.message
