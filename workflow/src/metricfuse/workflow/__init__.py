"""What the Snakefile and its jobs need: the checked config, resources and fingerprints."""

from pathlib import Path

# The folder that holds the package.
SOURCE_ROOT = Path(__file__).resolve().parents[2]
