import re
import time
from functools import partial
from importlib.resources import files
from pathlib import Path

from metricfuse._core.errors import InputError
from metricfuse._core.source_hash import content_hash
from metricfuse.experiments.corpus.parts import HALVES, PARTS as CORPUS_PARTS
from metricfuse.experiments.readers import READERS
from metricfuse.experiments.datasets import VECTOR_DISTANCES
from metricfuse.experiments.peers.registry import PEERS
from metricfuse.experiments.search_plan import SEARCH_TRIALS
from metricfuse.features.registry import DESCRIPTORS, LEARN_WORDS, MATCHERS
from metricfuse.io.folder import FUSE_FILES, RUN_FILES, SURVIVAL_FILES, clear_for_job
from metricfuse.workflow.fusions import Files, fusion_targets, run_targets
from metricfuse.workflow.fingerprint import fingerprint
from metricfuse.experiments.plan import Plan
from metricfuse.workflow.models import Models
from metricfuse.workflow.resources import minutes
from metricfuse.workflow.schema import validate_config
from metricfuse.workflow.terminal import scores_text, table_text

ROOT = Path(workflow.basedir)
TEMPLATES = content_hash(*Path(files("metricfuse.report"), "templates").rglob("*.*"))
STARTED = time.time()


configfile: ROOT / "resources/sources.yaml"
configfile: ROOT / "config.yaml"


# Outside the checkout, a config.yaml in the working folder extends the built-in one.
if Path("config.yaml").exists() and not Path("config.yaml").samefile(ROOT / "config.yaml"):

    configfile: "config.yaml"


try:
    validate_config(config, ROOT / "workflow/schemas/config.schema.yaml")
    plan = Plan(config)
except InputError as error:
    raise WorkflowError(str(error)) from None

DATASET = "results/datasets/{dataset}"
DATASET_LOG = "results/logs/datasets/{dataset}"
RUN = "results/{experiment}/runs/{method}/{views}/{variant}"
RUN_LOG = "results/logs/{experiment}/{method}/{views}/{variant}"
FUSIONS = plan.methods(lambda run: run.is_fusion)
PROJECTIONS = plan.methods(lambda run: not (run.is_fusion or run.gives_clusters))
# The experiments that cluster and list neighbours as `metricfuse fuse` does.
AS_FUSE = {name for name, entry in plan.experiments.items() if entry.clustering == "fuse"}
DESCRIBE = [descriptor.function for descriptor in DESCRIPTORS.values()] + list(MATCHERS.values())
TOP = 20


def one_of(names):
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


wildcard_constraints:
    block="[0-9]+",
    blocks="[0-9]+",
    dataset="[^/]+",
    experiment=one_of(plan.experiments),
    features="[^/]+",
    group=one_of(plan.groups),
    method="[^/]+",
    variant="[^/]+",
    view="[^/]+",
    views="[^/]+",


def code(script, *functions):
    """A param that changes with the library code behind a script."""
    return fingerprint(ROOT / f"workflow/scripts/{script}.py", *functions)


def run_inputs(wildcards):
    run = plan.run(wildcards)
    return {"views": run.view_files, "samples": run.dataset.samples_file}


def samples_file(wildcards):
    return plan.dataset(wildcards).samples_file


def models_of_features(wildcards):
    return Models.of([plan.features(wildcards).descriptor])


def models_of_trial(wildcards):
    return Models.of(SEARCH_TRIALS[wildcards.trial].descriptors)


def corpus_files(wildcards):
    return {
        name: [plan.source_file(source) for source in READERS[name].sources]
        for name in CORPUS_PARTS[wildcards.part]
    }


def models_of_tables(wildcards):
    dataset = plan.dataset(wildcards)
    return Models.of_sources(dataset.files, dataset.reader.descriptors)


def fusion_memory(wildcards, attempt):
    """The method's own estimate, and each view as it was stored and as it is filled in."""
    run = plan.run(wildcards)
    n_views = len(run.views) * (1 + run.shuffled)
    return attempt * run.dataset.mem_mb(run.definition.peak_matrices(n_views) / 2 + 1.5 * n_views)


def projection_memory(wildcards, input, attempt):
    return matrix_memory(2)(wildcards, attempt) + round(16 * input.size_mb)


def projection_minutes(n_runs, wildcards, attempt):
    return attempt * (120 + 30 * n_runs)


def projection_code(job, wildcards):
    return code("project", *sorted({run.function for run in job.runs}))


def threads_above(n_samples):
    return lambda wildcards: plan.dataset(wildcards).threads(above=n_samples)


def matrix_memory(matrices):
    """Memory for so many n x n float64 matrices, and more on each retry."""
    return lambda wildcards, attempt: attempt * plan.dataset(wildcards).mem_mb(matrices)


def print_new_results():
    def is_new(path):
        return path.exists() and path.stat().st_mtime >= STARTED

    for name in plan.experiments:
        if is_new(html := Path(f"results/{name}/report.html")):
            print(f"\n{scores_text(html.with_name('scores.tsv'))}\nReport: {html}\n")
    for name in plan.groups:
        if is_new(html := Path(f"results/{name}/report.html")):
            print(f"Summary: {html}\n")
    if is_new(scores := Path("results/search/scores.tsv")):
        print(f"\n{table_text(scores)}\n")
    if is_new(timings := Path("results/benchmark/timings.tsv")):
        print(f"\n{table_text(timings)}\n")
    if is_new(html := Path("results/benchmark/report.html")):
        print(f"Report: {html}\n")
