rule fuse:
    input:
        lambda w: plan.run(w).view_files,
    output:
        RUN + "/affinity.npz",
    log:
        RUN_LOG + "/fuse.log",
    wildcard_constraints:
        method="|".join(catalog.FUSIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: matrix_threads
    resources:
        mem_mb=lambda w, attempt: matrix_memory(2 + 1.5 * len(plan.run(w).views))(w, attempt),
    params:
        function=lambda w: plan.run(w).function,
        settings=lambda w: plan.run(w).settings,
        code=lambda w: code("fuse", plan.run(w).function),
    script:
        "../scripts/fuse.py"


rule embed_graph:
    input:
        rules.fuse.output,
    output:
        RUN + "/embedding.npz",
    log:
        RUN_LOG + "/embed_graph.log",
    wildcard_constraints:
        method="|".join(catalog.FUSIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: matrix_threads
    resources:
        mem_mb=matrix_memory(3),
    params:
        n_clusters=lambda w: plan.dataset(w).n_classes,
        seed=config["seed"],
        code=code("embed_graph"),
    script:
        "../scripts/embed_graph.py"


rule project:
    input:
        lambda w: plan.dataset(w).features_file(w.views),
    output:
        RUN + "/embedding.npz",
    log:
        RUN_LOG + "/project.log",
    wildcard_constraints:
        method="|".join(catalog.PROJECTIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: matrix_threads
    resources:
        mem_mb=lambda wildcards, input, attempt: attempt * (1000 + round(12 * input.size_mb)),
    params:
        function=lambda w: plan.run(w).function,
        settings=lambda w: plan.run(w).settings,
        n_clusters=lambda w: plan.dataset(w).n_classes,
        seed=config["seed"],
        code=lambda w: code("project", plan.run(w).function),
    script:
        "../scripts/project.py"


use rule compute_distances as projected_distances with:
    input:
        RUN + "/embedding.npz",
    output:
        RUN + "/distances.npz",
    log:
        RUN_LOG + "/distances.log",
    params:
        metric="euclidean",
        code=code("compute_distances"),


rule kmeans:
    input:
        RUN + "/embedding.npz",
    output:
        rounds=RUN + "/clusters.npz",
        table=RUN + "/clusters.tsv",
    log:
        RUN_LOG + "/kmeans.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        n_clusters=lambda w: plan.dataset(w).n_classes,
        rounds=lambda w: plan.run(w).rounds,
        seed=config["seed"],
        code=code("kmeans"),
    script:
        "../scripts/kmeans.py"


rule list_neighbors:
    input:
        lambda w: plan.run(w).ranking_file,
    output:
        RUN + "/neighbors.tsv",
    log:
        RUN_LOG + "/neighbors.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(1),
    params:
        code=code("list_neighbors"),
    script:
        "../scripts/list_neighbors.py"
