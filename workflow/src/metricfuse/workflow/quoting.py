"""Quote the interpreter in the commands that Snakemake builds, since its path may hold a space."""

import shlex
import sys
from typing import Any

from snakemake.script import PythonScript
from snakemake_interface_executor_plugins.executors.real import RealExecutor

_execute_command = PythonScript._execute_cmd
_format_job = RealExecutor.format_job_exec


def quote_interpreter() -> None:
    """Snakemake has no setting for this. A command that is already quoted stays as it is."""
    if shlex.quote(sys.executable) != sys.executable:
        PythonScript._execute_cmd = _execute_quoted_command
        RealExecutor.format_job_exec = _format_quoted_job


def _execute_quoted_command(script: Any, command: str, **options: Any) -> Any:
    """The command that runs a rule's script."""
    return _execute_command(script, command.replace("{py_exec} ", "{py_exec:q} "), **options)


def _format_quoted_job(executor: Any, job: Any) -> str:
    """The command that starts Snakemake again on a cluster's node."""
    bare, quoted = (f"{name} -m " for name in (sys.executable, shlex.quote(sys.executable)))
    return _format_job(executor, job).replace(bare, quoted)
