"""Check a config against its schema, with messages that name the key."""

import json
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, validators

from metricfuse._core.errors import InputError
from metricfuse.experiments.catalog import FIXED_METHODS

# JSON Schema takes 20.0 for an integer; the library does not.
_Validator = validators.extend(
    Draft202012Validator,
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


def validate_config(config: dict[str, Any], schema_path: Path) -> None:
    """Raise InputError for a bad config. Numbers given as text are converted in place."""
    schema = yaml.safe_load(schema_path.read_text(encoding="utf-8"))
    validate(config, schema, [])

    def check_settings(settings: Any, definition: str, where: list[Any]) -> None:
        validate(settings, {"$defs": schema["$defs"], "$ref": f"#/$defs/{definition}"}, where)

    # Which settings are allowed depends on a name beside them.
    for name, dataset in config["datasets"].items():
        for key, features in dataset.get("features", {}).items():
            definition = f"descriptors/properties/{features['descriptor']}"
            check_settings(features, definition, ["datasets", name, "features", key])
    for name, experiment in config["experiments"].items():
        for number, figure in enumerate(experiment.get("figures", ())):
            definition = f"figures/properties/{figure['kind']}"
            check_settings(figure, definition, ["experiments", name, "figures", number])
        for holder in (experiment, *experiment.get("figures", ())):
            for method, settings in _method_settings(holder):
                where = ["experiments", name, method, "settings"]
                check_settings(settings, f"methods/properties/{method}", where)


def _method_settings(holder: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each method of an experiment or a figure, with each set of settings that it is given."""
    for runs in holder.get("runs", ()):
        for method in runs["methods"]:
            yield method, runs.get("settings", {})
            if holder.get("kind") == "sweep" and method not in FIXED_METHODS:
                yield from ((method, {holder["setting"]: value}) for value in holder["values"])


def validate(instance: Any, schema: dict[str, Any], where: list[Any]) -> None:
    validator = _Validator(schema)
    # Snakemake passes every value nested in --config as text, and YAML reads 1e-3 as text.
    for error in list(validator.iter_errors(instance)):
        expects_number = error.validator == "type" or "minimum" in error.schema
        if expects_number and isinstance(error.instance, str) and error.absolute_path:
            *parents, key = error.absolute_path
            with suppress(ValueError):
                reduce(getitem, parents, instance)[key] = json.loads(error.instance)
    if errors := list(validator.iter_errors(instance)):
        raise InputError("\n".join(dict.fromkeys(_explained(error, where) for error in errors)))


def _explained(error: Any, where: list[Any]) -> str:
    place = ".".join(map(str, ["config", *where, *error.absolute_path]))
    return f"{place}: {_problem(error)}"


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
