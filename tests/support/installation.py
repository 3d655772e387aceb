"""A second installation of metricfuse, and commands that see some folders as read-only or full."""

import os
import shutil
import site
import subprocess
import venv
from pathlib import Path

import pytest

from running import ROOT

_PARTS = ["Snakefile", "config.yaml", "envs", "profiles", "resources", "workflow"]
_MOUNT_THEN_RUN = """
set -e
while [ "$1" != -- ]; do
    case $1 in
        read-only) mount --bind "$2" "$2" && mount -o remount,bind,ro "$2" ;;
        full) mount -t tmpfs -o size=4k tmpfs "$2" && head -c 4096 /dev/zero > "$2/filler" ;;
    esac
    shift 2
done
shift
exec "$@"
"""


class Installation:
    """A copy of the checkout, with its compiled kernels. A .pth file lends the dependencies."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / ".venv", symlinks=True)
        for part in _PARTS:
            if (ROOT / part).is_file():
                shutil.copy2(ROOT / part, folder)
            else:
                shutil.copytree(ROOT / part, folder / part, ignore=_left_behind)
        self.package = folder / "workflow/src/metricfuse"
        (packages,) = folder.glob(".venv/lib/*/site-packages")
        paths = [str(self.package.parent), *site.getsitepackages()]
        (packages / "paths.pth").write_text("\n".join(paths))
        self.python = folder / ".venv/bin/python"
        self.command = [self.python, "-c", "from metricfuse.cli import main; main()"]


def _left_behind(folder, names):
    """Downloads are large, and other tests may be writing a cache's temporary files."""
    is_cache = Path(folder).name == "__pycache__"
    return [n for n in names if n == "downloads" or (is_cache and not n.endswith((".pyc", ".nbc")))]


def mounted(*, read_only=(), full=()):
    """The start of a command line. File modes would not do, since they do not bind root."""
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    mounts = [word for folder in read_only for word in ("read-only", folder)]
    mounts += [word for folder in full for word in ("full", folder)]
    prefix = [*private, "sh", "-c", _MOUNT_THEN_RUN, "sh", *mounts, "--"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("needs a private mount namespace")
    return prefix


def run_as_user(command, folder, *, home=os.devnull):
    """Run in `folder`, with temporary files in its `tmp`. The default home is unusable."""
    settings = ("XDG_", "NUMBA_CACHE", "MPL", "PYTHONPATH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    (folder / "tmp").mkdir(exist_ok=True)
    done = subprocess.run(
        command,
        cwd=folder,
        env=kept | {"HOME": home, "TMPDIR": folder / "tmp"},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout
