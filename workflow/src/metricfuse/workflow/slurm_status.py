"""The states of Slurm jobs, including those that the queue has forgotten.

Snakemake's plugin asks either squeue, which forgets a job MinJobAge seconds after its end, or
sacct, which needs an accounting database. It waits for ever for a job that the answer lacks, and
for all jobs once a query has failed.
"""

import sys
from collections.abc import AsyncIterator
from functools import wraps
from typing import Any

# The plugin takes this for success. Snakemake then looks for the outputs, which are written whole
# or not at all, and treats the job as failed if one is missing.
_JUDGE_BY_OUTPUTS = "UNKNOWN"
_FINAL_STATES = {
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "TIMEOUT",
}


def follow_forgotten_jobs() -> None:
    """Answer the plugin's queries from both commands. It has no setting for this."""
    plugin: Any = sys.modules.get("snakemake_executor_plugin_slurm")
    if plugin is None or hasattr(check := plugin.Executor.check_active_jobs, "__wrapped__"):
        return

    @wraps(check)
    async def check_with_both(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
        async def answer(*_: object) -> tuple[dict[str, str], float]:
            return await _states(executor, {job.external_jobid for job in jobs}), 0.0

        plugin.query_job_status = answer
        async for job in check(executor, jobs):
            yield job

    plugin.Executor.check_active_jobs = check_with_both


async def _states(executor: Any, jobs: set[str]) -> dict[str, str]:
    """A job that is left out is asked for again at the next check."""
    from snakemake_executor_plugin_slurm import job_status_query as queries

    async def ask(command: str) -> dict[str, str] | None:
        states, _ = await queries.query_job_status(command, executor.logger)
        # sacct says "CANCELLED by 1000".
        return states and {job: state.partition(" ")[0] for job, state in states.items()}

    # The options show hidden partitions, and each waiting task of an array.
    queued = await ask(f"{queries.query_job_status_squeue(executor.run_uuid)} --all --array")
    if queued is not None and jobs <= queued.keys():
        return queued
    accounted = await ask(queries.query_job_status_sacct(executor.run_uuid)) or {}
    # squeue shows one cluster only, so a job that it lacks may be running on another.
    if queued is None or executor._submitted_job_clusters:
        return accounted | (queued or {})
    ended = {job: state for job, state in accounted.items() if state in _FINAL_STATES}
    return dict.fromkeys(jobs, _JUDGE_BY_OUTPUTS) | ended | queued
