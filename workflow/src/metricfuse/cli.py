"""The `metricfuse` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from metricfuse import __version__


def snakefile() -> Path:
    """The workflow inside the wheel or, for an editable install, in the checkout."""
    package = Path(__file__).resolve().parent
    packaged = package / "_workflow" / "Snakefile"
    return packaged if packaged.exists() else package.parents[2] / "Snakefile"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="metricfuse",
        description="Fuse several measures of similarity into a better one, without labels.",
    )
    parser.add_argument("--version", action="version", version=f"metricfuse {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands.add_parser(
        "run",
        allow_abbrev=False,
        help="run the workflow in the current folder",
        usage="metricfuse run [TARGET ...] [SNAKEMAKE ARGS]",
        description="Run the workflow in the current folder. With no target it builds `digits`, "
        "which needs no network. A config.yaml in this folder extends the built-in one.",
        epilog="Every argument goes to Snakemake. Try --list-target-rules, --dry-run, "
        "--cores N, --config mirror=DIR, or --workflow-profile slurm.",
    )
    _, arguments = parser.parse_known_args(argv)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile()), *arguments]
    # Replacing this process lets Snakemake itself handle Ctrl-C and the scheduler's signals.
    os.execv(sys.executable, command)
