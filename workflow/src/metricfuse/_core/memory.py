"""Refuse work that cannot fit, before it starts."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import psutil

from metricfuse._core.errors import InputError

_PROCESS = Path("/proc/self")
# By file system: the limit, the usage, and the prefix of the counters that include subgroups.
_CGROUP_FILES = {
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    "cgroup2": ("memory.max", "memory.current", ""),
}
_SLURM_UNITS = {"K": 2**10, "": 2**20, "M": 2**20, "G": 2**30, "T": 2**40}
# By option of ulimit: the limit, and what it counts. Pages count from when they are reserved.
_PROCESS_LIMITS = {"-v": ("RLIMIT_AS", "vms"), "-d": ("RLIMIT_DATA", "data")}


def require_memory(n_bytes: float, task: str) -> None:
    """Raise InputError if `task` needs more than the machine, container, job or ulimit leaves."""
    available, where = _tightest_limit()
    if n_bytes > available:
        raise InputError(
            f"{task} needs about {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available{where}"
        )


def available_memory() -> int:
    """The bytes that this process can still take."""
    return _tightest_limit()[0]


def _tightest_limit() -> tuple[int, str]:
    limits = [(psutil.virtual_memory().available, "")]
    for folder, file_system in _cgroups(_PROCESS):
        if (free := _free_in_cgroup(folder, file_system)) is not None:
            limits.append((free, " within the memory limit of this container or job"))
    if allocation := _slurm_allocation():
        limits.append((allocation - psutil.Process().memory_info().rss, " in this Slurm job"))
    limits += _free_in_process()
    available, where = min(limits)
    return max(available, 0), where


def _free_in_process() -> Iterator[tuple[int, str]]:
    process = psutil.Process()
    if not hasattr(process, "rlimit"):  # macOS and Windows.
        return
    for option, (resource, counter) in _PROCESS_LIMITS.items():
        if (limit := process.rlimit(getattr(psutil, resource))[0]) != psutil.RLIM_INFINITY:
            yield limit - getattr(process.memory_info(), counter), f" under `ulimit {option}`"


@cache
def _cgroups(process: Path) -> list[tuple[Path, str]]:
    """The folders of the process's cgroups and of their ancestors, whose limits bind it too."""
    try:
        memberships = (process / "cgroup").read_text(errors="replace").splitlines()
        mounts = list(_cgroup_mounts((process / "mountinfo").read_text(errors="replace")))
    except OSError:
        return []
    folders = []
    for membership in memberships:
        controllers, _, group = membership.partition(":")[2].partition(":")
        if controllers and "memory" not in controllers.split(","):
            continue
        for file_system, root, mount in mounts:
            if (file_system == "cgroup") == bool(controllers) and Path(group).is_relative_to(root):
                inner = Path(group).relative_to(root)
                folders += [(mount / part, file_system) for part in (inner, *inner.parents)]
    return folders


def _cgroup_mounts(mountinfo: str) -> Iterator[tuple[str, str, Path]]:
    """For each mount: its file system, the cgroup that it shows, and where."""
    pattern = r"^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$"
    for root, mount, file_system, options in re.findall(pattern, mountinfo, re.MULTILINE):
        if file_system == "cgroup2" or "memory" in options.split(","):
            yield file_system, root, Path(mount)


def _free_in_cgroup(folder: Path, file_system: str) -> int | None:
    limit_file, usage_file, prefix = _CGROUP_FILES[file_system]
    try:
        limit = int((folder / limit_file).read_text())
        usage = int((folder / usage_file).read_text())
    except (OSError, ValueError):  # No limit reads as "max", or has no file.
        return None
    try:
        counters = (folder / "memory.stat").read_text()
    except OSError:
        counters = ""
    # Usage counts cached files, which the kernel drops before it kills anything.
    cached = re.findall(rf"^{prefix}(?:in)?active_file (\d+)$", counters, re.MULTILINE)
    return limit - usage + sum(map(int, cached))


def _slurm_allocation() -> int:
    """The job's bytes on this node, or 0 for no limit. Not every cluster sets a cgroup."""
    # The shell that salloc opens has the job's variables, but runs outside the job.
    if "SLURMD_NODENAME" not in os.environ:
        return 0
    per_node, per_cpu = (os.environ.get(f"SLURM_MEM_PER_{unit}", "") for unit in ("NODE", "CPU"))
    if not (per_node or per_cpu) and (job := os.environ.get("SLURM_JOB_ID", "")).isdecimal():
        # Snakemake removes both variables before it starts a job's script.
        per_node, per_cpu = _slurm_request(job)
    if per_node:
        return _slurm_bytes(per_node)
    cpus = os.environ.get("SLURM_CPUS_ON_NODE", "")
    return _slurm_bytes(per_cpu) * int(cpus) if cpus.isdecimal() else 0


@cache
def _slurm_request(job: str) -> tuple[str, str]:
    """The memory that the job asked for, per node and per CPU; empty where unknown."""
    command = ["scontrol", "show", "job", job]
    try:
        shown = subprocess.run(command, capture_output=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return "", ""
    sizes = dict(re.findall(r"\bMinMemory(Node|CPU)=(\S+)", shown.decode(errors="replace")))
    return sizes.get("Node", ""), sizes.get("CPU", "")


def _slurm_bytes(size: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([KMGT]?)", size)
    return round(float(match[1]) * _SLURM_UNITS[match[2]]) if match else 0
