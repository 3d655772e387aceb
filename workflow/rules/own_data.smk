# Fusions of a user's own files: the entries under `fusions` in the config.

from metricfuse.own.targets import fusion_targets

try:
    fusions = fusion_targets(
        config,
        ROOT / "workflow/schemas/fusion.schema.yaml",
        [*plan.experiments, *(r.name for r in workflow.rules), "fuse_files", "report_fusion"],
    )
except InputError as error:
    raise WorkflowError(str(error)) from None


wildcard_constraints:
    fusion=one_of(fusions),


rule fuse_files:
    input:
        lambda w: fusions[w.fusion].views.inputs(),
    output:
        model="results/{fusion}/model.npz",
        neighbors="results/{fusion}/neighbors.tsv",
        clusters="results/{fusion}/clusters.tsv",
        views="results/{fusion}/views.tsv",
        evidence="results/{fusion}/evidence.npz",
    log:
        "results/logs/{fusion}/fuse_files.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 8
    resources:
        mem_mb=lambda w, input, attempt: fusions[w.fusion].mem_mb(input.size_mb, attempt),
    params:
        entry=lambda w: fusions[w.fusion].entry,
        unwatched=lambda w: fusions[w.fusion].views.unwatched(),
        code=lambda w: code("fuse_files"),
    script:
        "../scripts/fuse_files.py"


# Only this rule reads the labels.
rule report_fusion:
    input:
        model=rules.fuse_files.output.model,
        evidence=rules.fuse_files.output.evidence,
        labels=lambda w: fusions[w.fusion].label_files.inputs(),
    output:
        report("results/{fusion}/report.html", category="{fusion}"),
    log:
        "results/logs/{fusion}/report_fusion.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: fusions[w.fusion].mem_mb(input.size_mb, attempt),
    params:
        labels=lambda w: fusions[w.fusion].labels,
        unwatched=lambda w: fusions[w.fusion].label_files.unwatched(),
        code=lambda w: code("report_fusion"),
        templates=lambda w: content_hash(*(files("metricfuse.own.report") / "templates").iterdir()),
    script:
        "../scripts/report_fusion.py"


for fusion in fusions:

    rule:
        name:
            fusion
        input:
            f"results/{fusion}/report.html",
            expand(rules.fuse_files.output, fusion=fusion),
