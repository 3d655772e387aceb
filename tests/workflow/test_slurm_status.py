"""The Slurm profile against stand-ins for Slurm's commands, whose queue forgets every job."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("snakemake_executor_plugin_slurm")

FOLDER = "results/datasets/digits"
# Job 1 dies unrecorded, job 2 is cancelled after it wrote its outputs, and job 3 ends unrecorded.
COMMANDS = {
    "sbatch": f"""
        echo submitted >> jobs
        job=$(($(wc -l < jobs)))
        mkdir -p {FOLDER}
        [ $job = 1 ] || touch {FOLDER}/samples.npz {FOLDER}/labels.tsv
        echo $job
    """,
    # The first query fails.
    "squeue": "echo asked >> queries && [ $(wc -l < queries) -gt 1 ]",
    "sacct": "[ -e jobs ] && [ $(wc -l < jobs) = 2 ] && echo '2|CANCELLED by 1000'",
    "scontrol": "echo 'MinJobAge = 2 sec'",
    "sinfo": "echo 'main*'",
    "scancel": "true",
}


def test_a_forgotten_job_is_judged_by_the_accounts_or_else_by_its_outputs(tmp_path):
    (programs := tmp_path / "bin").mkdir()
    for name, script in COMMANDS.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("metricfuse"), "run", f"{FOLDER}/samples.npz"),
            *("--workflow-profile", "slurm", "--latency-wait", "0"),
            *("--slurm-init-seconds-before-status-checks", "1", "--slurm-status-attempts", "1"),
            *("--seconds-between-status-checks", "1"),
        ],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    assert "SLURM-job '2' failed, SLURM status is: 'CANCELLED'" in done.stdout
    assert (tmp_path / "jobs").read_text().count("submitted") == 3
