"""The hidden folders in which results wait, named so that a later run can tell whose they are."""

import hashlib
import os
import re
import shutil
import socket
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

# Earlier releases name no owner.
_NAME = re.compile(r"\.metricfuse-(?:(?P<machine>[0-9a-f]{12})-(?P<process>\d+)-)?[0-9a-f]{32}")
# Whether a process on another machine lives cannot be asked, but none pauses so long in writing.
_MAX_IDLE_SECONDS = 24 * 3600


def new_stage(folder: Path) -> Path:
    return folder / f".metricfuse-{_machine()}-{os.getpid()}-{uuid.uuid4().hex}"


def remove_abandoned_stages(folder: Path) -> None:
    for stage in folder.glob(".metricfuse-*"):
        with suppress(OSError):  # Its owner, or a third run, may remove it first.
            if _is_abandoned(stage):
                shutil.rmtree(stage)


def _is_abandoned(stage: Path) -> bool:
    if not (name := _NAME.fullmatch(stage.name)):
        return False
    if name["machine"] == _machine():
        return not psutil.pid_exists(int(name["process"]))
    last_change = max(path.stat().st_mtime for path in (stage, *stage.iterdir()))
    return time.time() - last_change > _MAX_IDLE_SECONDS


def _machine() -> str:
    """Where process IDs mean the same. A container may share its host's name, but not its IDs."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return hashlib.sha256(f"{socket.gethostname()} {namespace}".encode()).hexdigest()[:12]
