from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from metricfuse.features.preparation import fit_preparation
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def prepare_table(job: Job) -> None:
    ids, params = store.load(job.input.samples).ids, job.params
    table = resolve_name(params.function)(*map(Path, job.input.sources))[params.table - 1]
    raw = table.matrix[store.positions_of(ids, table.ids, table.source)]
    table = replace(table, ids=ids, matrix=raw)
    preparation = fit_preparation(table, metric=params.metric or None)
    features = preparation.apply(table)
    store.save(job.output[0], ids, features=features, raw=raw, metric=preparation.metric)
