"""require_memory under made-up cgroup files and Slurm variables."""

import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from metricfuse._core import memory
from metricfuse._core.errors import InputError

GB, MIB = 10**9, 2**20
MACHINE, RESIDENT = 64 * GB, 200 * MIB
V1_UNLIMITED = 9223372036854771712


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    process = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=RESIDENT))
    monkeypatch.setattr(psutil, "Process", lambda: process)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in [name for name in os.environ if name.startswith("SLURM")]:
        monkeypatch.delenv(name)
    memory._slurm_request.cache_clear()


def assert_room(n_bytes, where=""):
    memory.require_memory(n_bytes, "work")
    with pytest.raises(InputError, match=f"^work needs .* is available.*{where}$"):
        memory.require_memory(n_bytes + 1, "work")


def join_cgroup(process, version, group, root="/"):
    """Returns the folder where the hierarchy is mounted."""
    mount = process / "memory"
    kind = "cgroup cgroup rw,memory" if version == 1 else "cgroup2 cgroup2 rw,nsdelegate"
    membership = f"4:memory:{group}\n1:cpu:/other\n0::/" if version == 1 else f"0::{group}"
    (process / "cgroup").write_text(f"{membership}\n")
    (process / "mountinfo").write_text(
        "27 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw\n"
        f"37 36 0:33 / {process / 'cpu'} rw - cgroup cgroup rw,cpu\n"
        f"40 36 0:36 {root} {mount} rw,relatime shared:9 - {kind}\n"
    )
    return mount


def set_limit(folder, version, limit, usage, cached=0):
    folder.mkdir(parents=True, exist_ok=True)
    counters = f"{{0}}active_file {cached // 4}\n{{0}}inactive_file {cached - cached // 4}\n"
    if version == 1:
        files = {"limit_in_bytes": limit or V1_UNLIMITED, "usage_in_bytes": usage}
        files["stat"] = "inactive_file 7\n" + counters.format("total_")
    else:
        files = {"max": limit or "max", "current": usage, "stat": "anon 7\n" + counters.format("")}
    for name, text in files.items():
        (folder / f"memory.{name}").write_text(f"{text}\n")


def enter_job(monkeypatch, **variables):
    monkeypatch.setenv("SLURMD_NODENAME", "node1")
    for name, value in {"JOB_ID": 12, "CPUS_ON_NODE": 4, **variables}.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))


def test_without_cgroups_the_machine_is_the_limit():
    assert_room(MACHINE, "(?<=available)")
    assert memory.available_memory() == MACHINE


@pytest.mark.parametrize("version", [1, 2])
class TestCgroup:
    def test_cached_files_count_as_free(self, tmp_path, version):
        set_limit(join_cgroup(tmp_path, version, "/"), version, 4 * GB, 3 * GB, cached=2 * GB)
        assert_room(3 * GB, "container or job")

    def test_the_tightest_ancestor_binds(self, tmp_path, version):
        mount = join_cgroup(tmp_path, version, "/slurm/job/step")
        set_limit(mount / "slurm", version, 16 * GB, 14 * GB)
        set_limit(mount / "slurm/job", version, 8 * GB, GB)
        set_limit(mount / "slurm/job/step", version, None, GB)
        set_limit(mount / "slurm/other", version, GB, GB)
        assert_room(2 * GB)

    def test_a_container_may_see_only_its_own_group(self, tmp_path, version):
        mount = join_cgroup(tmp_path, version, "/docker/abc/inner", root="/docker/abc")
        set_limit(mount / "inner", version, 4 * GB, GB)
        assert_room(3 * GB)

    @pytest.mark.parametrize("limit", [None, 100 * GB])
    def test_a_loose_limit_adds_no_memory(self, tmp_path, version, limit):
        set_limit(join_cgroup(tmp_path, version, "/"), version, limit, GB)
        assert_room(MACHINE)

    def test_usage_above_the_limit_leaves_nothing(self, tmp_path, version):
        set_limit(join_cgroup(tmp_path, version, "/"), version, GB, 2 * GB)
        assert_room(0)

    def test_the_limit_holds_without_counters(self, tmp_path, version):
        mount = join_cgroup(tmp_path, version, "/")
        set_limit(mount, version, 4 * GB, GB)
        (mount / "memory.stat").unlink()
        assert_room(3 * GB)


@pytest.mark.parametrize("variables", [{"MEM_PER_NODE": 2000}, {"MEM_PER_CPU": 500}])
def test_a_slurm_job_has_its_allocation_less_what_it_holds(monkeypatch, variables):
    enter_job(monkeypatch, **variables)
    assert_room(2000 * MIB - RESIDENT, "Slurm job")


@pytest.mark.parametrize("shown", ["MinMemoryNode=2G", "MinMemoryCPU=512M", "MinMemoryCPU=0.50G"])
def test_slurm_is_asked_once_when_the_variables_are_gone(tmp_path, monkeypatch, shown):
    scontrol, calls = tmp_path / "scontrol", tmp_path / "calls"
    scontrol.write_text(f'#!/bin/sh\necho "$@" >> "{calls}"\necho "  MinCPUsNode=4 {shown} X=0"\n')
    scontrol.chmod(0o755)
    enter_job(monkeypatch)
    assert_room(2048 * MIB - RESIDENT, "Slurm job")
    assert calls.read_text() == "show job 12\n"


@pytest.mark.parametrize("variables", [{"MEM_PER_NODE": 0}, {"MEM_PER_NODE": "lots"}, {}])
def test_a_job_with_the_whole_node_or_an_unknown_limit_has_the_machine(monkeypatch, variables):
    enter_job(monkeypatch, **variables)
    assert_room(MACHINE)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce these limits")
@pytest.mark.parametrize("option", ["-v", "-d"])
def test_a_ulimit_leaves_what_the_process_has_not_reserved(option):
    code = (
        "from metricfuse._core.memory import available_memory, require_memory; import mmap;"
        "take = lambda size: mmap.mmap(-1, size, mmap.MAP_PRIVATE); held = take(200_000_000);"
        "take(available_memory() - 10_000_000).close(); require_memory(4e8, 'work')"
    )
    script = f'ulimit {option} {GB // 2 // 1024} && exec "$0" -c "$1"'
    done = subprocess.run(["/bin/sh", "-c", script, sys.executable, code], capture_output=True)
    refusal = f"work needs about 0.4 GB of memory, and 0.3 GB is available under `ulimit {option}`"
    assert refusal in done.stderr.decode()


def test_an_allocation_does_not_bind_the_login_node(monkeypatch):
    enter_job(monkeypatch, MEM_PER_NODE=2000)
    monkeypatch.delenv("SLURMD_NODENAME")
    assert_room(MACHINE)
