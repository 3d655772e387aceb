"""The source of an earlier release, from the history of the checkout."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path


def has_release(root: str | Path, revision: str) -> bool:
    command = ["git", "-C", str(root), "cat-file", "-e", f"{revision}:workflow/src/metricfuse"]
    if not (revision and shutil.which("git")):
        return False
    return subprocess.run(command, capture_output=True).returncode == 0


def extract_release(root: str | Path, revision: str, folder: str | Path) -> None:
    command = ["git", "-C", str(root), "archive", "--format=zip", f"{revision}:workflow/src"]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
