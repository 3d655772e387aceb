"""The last stage: write a fusion's files into a folder's stage."""

import json
from functools import partial
from pathlib import Path

from metricfuse._core.parallel import side_by_side
from metricfuse.io.atomic import write_text
from metricfuse.io.folder import ResultFolder
from metricfuse.io.result_tables import write_samples
from metricfuse.pipeline.config import HEADER, config_text
from metricfuse.pipeline.findings import Findings
from metricfuse.pipeline.known_tables import write_known_tables
from metricfuse.pipeline.options import Entry
from metricfuse.pipeline.summary import summary_of
from metricfuse.pipeline.tables import write_results
from metricfuse.report.record import run_record


def write_fusion(found: Findings, folder: ResultFolder) -> None:
    with folder.writing() as stage:
        write_config(stage, found.entry, folder.path)
        results = partial(write_results, stage, found.model, found.diagnostics)
        side_by_side([partial(write_findings, stage, found, folder.path), results])


def write_config(stage: Path, entry: Entry | None, folder: Path) -> None:
    if entry:
        write_text(stage / "config.yaml", HEADER + config_text(entry, folder))


def write_findings(stage: Path, found: Findings, config_folder: Path) -> None:
    """All that may show labels, covariates or survival."""
    write_text(stage / "summary.json", json.dumps(summary_of(found), indent=2) + "\n")
    record = run_record(found, config_folder)
    write_text(stage / "provenance.json", json.dumps(record.provenance(), indent=2) + "\n")
    write_text(stage / "methods.md", record.methods.markdown())
    if found.model.is_clustered:
        from metricfuse.report.fusion import write_report  # Jinja is slow to import.

        write_samples(stage / "samples.tsv", found.model.ids, found.sample_columns)
        write_known_tables(stage, found.tables())
        write_report(stage / "report.html", found, record)
