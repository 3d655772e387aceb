# The file itself lives in resources/downloads, and the output is a link to it. So Snakemake
# never deletes a download, and a file put there by hand is verified like any other.
rule download:
    output:
        "results/sources/{file}",
    log:
        "results/logs/sources/{file}.log",
    localrule: True
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        source=plan.source,
    script:
        "../scripts/download.py"


# Compute nodes often have no network. The files go to Hugging Face's cache, which they must see.
rule download_model:
    output:
        "results/models/{model}.txt",
    log:
        "results/logs/models/{model}.log",
    localrule: True
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../scripts/download_model.py"


rule prepare_samples:
    input:
        sources=lambda w: (
            [plan.dataset(w).tables_file] if plan.dataset(w).files else plan.source_files(w)
        ),
        labels=lambda w: Files.of([plan.dataset(w).labels]).inputs(),
    output:
        samples=f"{DATASET}/samples.npz",
        labels=f"{DATASET}/labels.tsv",
    log:
        f"{DATASET_LOG}/samples.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1000 + round(3 * input.size_mb)),
    params:
        function=lambda w: plan.dataset(w).reader.function,
        arguments=lambda w: {
            key: getattr(plan.dataset(w), key)
            for key in ("labels", "match_ids")
            if plan.dataset(w).files
        },
        unwatched=lambda w: Files.of([plan.dataset(w).labels]).unwatched(),
        subset=lambda w: plan.dataset(w).subset,
        seed=config["seed"],
        code=lambda w: code("prepare_samples", plan.dataset(w).reader.function),
    script:
        "../scripts/prepare_samples.py"
