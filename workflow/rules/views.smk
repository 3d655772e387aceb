rule extract_features:
    input:
        rules.prepare_samples.output.samples,
    output:
        DATASET + "/features/{features}.npz",
    log:
        DATASET_LOG + "/features/{features}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: matrix_threads
    resources:
        mem_mb=lambda wildcards, input, attempt: attempt * (2000 + round(input.size_mb)),
    params:
        function=lambda w: plan.dataset(w).features[w.features].function,
        settings=lambda w: plan.dataset(w).features[w.features].settings,
        seed=config["seed"],
        code=lambda w: code("extract_features", plan.dataset(w).features[w.features].function),
    script:
        "../scripts/extract_features.py"


rule compute_distances:
    input:
        lambda w: plan.dataset(w).features_file(w.view),
    output:
        DATASET + "/distances/{view}.npz",
    log:
        DATASET_LOG + "/distances/{view}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: matrix_threads
    resources:
        mem_mb=matrix_memory(2),
    params:
        metric=lambda w: plan.dataset(w).views[w.view].metric,
        code=code("compute_distances"),
    script:
        "../scripts/compute_distances.py"
