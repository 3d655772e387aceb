"""What a killed run leaves in its output folder, and what a later run does about it."""

import os
import socket
import subprocess
import sys
import time

import pytest

from metricfuse.io.folder import staged

FILE = "neighbors.tsv"
TEXT = "id\trank\tneighbor\tscore\n"
# Writes its result, then waits for a line before it finishes.
WRITER = f"""
import socket, sys
from pathlib import Path
from metricfuse.io.atomic import write_text
from metricfuse.io.folder import staged

socket.gethostname = lambda: sys.argv[2]
with staged(Path(sys.argv[1]), [{FILE!r}], []) as stage:
    write_text(stage / {FILE!r}, {TEXT + "slow"!r})
    print("written", flush=True)
    input()
"""


@pytest.fixture
def start_writer(tmp_path):
    writers = []

    def start(machine=None):
        command = [sys.executable, "-c", WRITER, tmp_path, machine or socket.gethostname()]
        writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        writers.append(writer)
        assert writer.stdout.readline() == "written\n"
        return writer

    yield start
    for writer in writers:
        kill(writer)


def kill(writer):
    with writer:
        writer.kill()


def run(folder):
    with staged(folder, [FILE], []) as stage:
        stage.mkdir(exist_ok=True)
        (stage / FILE).write_text(TEXT)


def hidden(folder):
    return list(folder.glob(".*"))


def age(folder, days):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - days * 24 * 3600,) * 2)


def test_a_later_run_clears_up_after_a_killed_run_and_spares_a_live_one(tmp_path, start_writer):
    live = start_writer()
    kill(start_writer())
    assert len(hidden(tmp_path)) == 2
    age(tmp_path, days=2)
    run(tmp_path)
    assert len(hidden(tmp_path)) == 1
    live.communicate("\n")
    assert live.returncode == 0
    assert (tmp_path / FILE).read_text() == f"{TEXT}slow"
    assert hidden(tmp_path) == []


def test_a_run_on_another_machine_counts_as_live_for_a_day(tmp_path, start_writer):
    kill(start_writer("another-machine"))
    run(tmp_path)
    assert len(hidden(tmp_path)) == 1
    age(tmp_path, days=2)
    run(tmp_path)
    assert hidden(tmp_path) == []


def test_a_folder_of_the_user_with_a_like_name_stays(tmp_path):
    (tmp_path / ".metricfuse-notes").mkdir()
    age(tmp_path, days=2)
    run(tmp_path)
    assert hidden(tmp_path) == [tmp_path / ".metricfuse-notes"]
