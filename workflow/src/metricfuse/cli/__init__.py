"""The `metricfuse` command."""

from metricfuse.cli.entry import main, snakefile

__all__ = ["main", "snakefile"]
