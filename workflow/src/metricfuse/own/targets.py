"""The entries under `fusions` in the workflow's config, checked and ready for its rules."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from metricfuse.errors import InputError, naming
from metricfuse.experiments.schema import validate
from metricfuse.own.job import FusionJob
from metricfuse.own.methods import METHODS

_BASE_MB = 1500
# Reading takes several copies, and a compressed file or an image expands.
_MB_PER_INPUT_MB = 12


@dataclass(frozen=True)
class Files:
    paths: list[Path]

    def inputs(self) -> list[str]:
        """Snakemake would take braces in a name for a wildcard."""
        return list(dict.fromkeys(str(path) for path in self.paths if "{" not in str(path)))

    def unwatched(self) -> str:
        """Changes with the files that Snakemake does not see: those, and any inside a folder."""
        files = [path for path in self.paths if "{" in str(path)]
        files += sorted(file for path in self.paths if path.is_dir() for file in path.rglob("*"))
        facts = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Target:
    name: str
    entry: dict[str, Any]  # without the labels
    labels: str | None

    @property
    def job(self) -> FusionJob:
        return FusionJob.from_entry(self.entry)

    @property
    def views(self) -> Files:
        return Files([_path(source.file) for source in self.job.views])

    @property
    def label_files(self) -> Files:
        return Files([_path(self.labels)] if self.labels else [])

    def mem_mb(self, input_mb: float, attempt: int) -> int:
        """The number of samples is unknown until the files are read, so retries rise steeply."""
        return round((_BASE_MB + _MB_PER_INPUT_MB * input_mb) * 4 ** (attempt - 1))


def fusion_targets(
    config: Mapping[str, Any], schema_path: Path, taken: Collection[str]
) -> dict[str, Target]:
    """`taken` holds the names that the workflow already uses."""
    schema = yaml.safe_load(schema_path.read_text(encoding="utf-8"))
    schema["properties"]["method"]["enum"] = list(METHODS)
    targets = {}
    for name, entry in config.get("fusions", {}).items():
        validate(entry, schema, ["fusions", name])
        with naming(f"config.fusions.{name}"):
            if name in taken:
                raise InputError("the workflow uses that name already; choose another")
        settings = {key: value for key, value in entry.items() if key != "labels"}
        settings.setdefault("seed", config["seed"])
        targets[name] = Target(name, settings, entry.get("labels"))
    return targets


def _path(source: str) -> Path:
    """The file of FILE or FILE:KEY. One that does not exist is left for Snakemake to make."""
    candidates = [
        source,
        *(source[:i] for i in reversed(range(1, len(source))) if source[i] == ":"),
    ]
    paths = [Path(candidate).expanduser() for candidate in candidates]
    return next((path for path in paths if path.exists()), paths[-1])
