"""Compile the default path's kernels, so that a first command does not wait for them."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHIPPED = "workflow/src/metricfuse/_core/kernels.zip"


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        shipped, source = Path(self.root, SHIPPED), Path(self.root, "workflow/src")
        shipped.unlink(missing_ok=True)
        with TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "metricfuse.diagnostics.rehearsal"]
            subprocess.run(
                command, cwd=source, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True
            )
            with ZipFile(shipped, "w", ZIP_DEFLATED) as archive:
                for file in sorted(Path(cache).rglob("*.nb[ci]")):
                    archive.write(file, file.name)
        build_data["artifacts"].append(SHIPPED)
