rule fuse:
    input:
        lambda w: plan.run(w).view_files,
    output:
        f"{RUN}/affinity.npz",
    log:
        f"{RUN_LOG}/fuse.log",
    wildcard_constraints:
        method=one_of(catalog.FUSIONS),
        variant="[^/=]+",
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(4000)
    resources:
        mem_mb=lambda w, attempt: matrix_memory(2 + 1.5 * len(plan.run(w).views))(w, attempt),
    params:
        function=lambda w: plan.run(w).function,
        settings=lambda w: plan.run(w).settings,
        table=lambda w: catalog.TABLE_READ_BY.get(w.method, ""),
        damage=lambda w: {"shuffled": plan.run(w).shuffled, "missing": plan.run(w).missing},
        seed=config["seed"],
        code=lambda w: code("fuse", plan.run(w).function),
    script:
        "../scripts/fuse.py"


# A sweep keeps the score at each point, and not the matrix.
use rule fuse as fuse_for_sweep with:
    output:
        temp(f"{RUN}/affinity.npz"),
    wildcard_constraints:
        method=one_of(catalog.FUSIONS),
        variant="[^/=]+=[^/]+",


rule embed_graph:
    input:
        f"{RUN}/affinity.npz",
    output:
        f"{RUN}/embedding.npz",
    log:
        f"{RUN_LOG}/embed_graph.log",
    wildcard_constraints:
        method=one_of(catalog.FUSIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(4000)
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
        f"{RUN}/embedding.npz",
    log:
        f"{RUN_LOG}/project.log",
    wildcard_constraints:
        method=one_of(catalog.PROJECTIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(10_000)
    resources:
        mem_mb=lambda w, input, attempt: matrix_memory(2)(w, attempt) + round(12 * input.size_mb),
    params:
        function=lambda w: plan.run(w).function,
        settings=lambda w: plan.run(w).settings,
        n_clusters=lambda w: plan.dataset(w).n_classes,
        held_back=lambda w: plan.run(w).held_back,
        seed=config["seed"],
        code=lambda w: code("project", plan.run(w).function),
    script:
        "../scripts/project.py"


use rule compute_distances as projected_distances with:
    input:
        f"{RUN}/embedding.npz",
    output:
        f"{RUN}/distances.npz",
    log:
        f"{RUN_LOG}/distances.log",
    resources:
        mem_mb=matrix_memory(2),
    params:
        function=catalog.VECTOR_DISTANCES,
        settings={"metric": "euclidean"},
        block=(0, 1),
        code=code("compute_distances", catalog.VECTOR_DISTANCES),


rule kmeans:
    input:
        f"{RUN}/embedding.npz",
    output:
        rounds=f"{RUN}/clusters.npz",
        table=f"{RUN}/clusters.tsv",
    log:
        f"{RUN_LOG}/kmeans.log",
    wildcard_constraints:
        method=one_of((catalog.FUSIONS | catalog.PROJECTIONS).keys() - {"auto"}),
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1000 + round(6 * input.size_mb)),
    params:
        n_clusters=lambda w: plan.dataset(w).n_classes,
        rounds=lambda w: plan.run(w).rounds,
        seed=config["seed"],
        code=code("kmeans"),
    script:
        "../scripts/kmeans.py"


rule cluster_features:
    input:
        lambda w: plan.dataset(w).features_file(w.views),
    output:
        rounds=f"{RUN}/clusters.npz",
        table=f"{RUN}/clusters.tsv",
    log:
        f"{RUN_LOG}/cluster_features.log",
    wildcard_constraints:
        method=one_of(catalog.CLUSTERERS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(10_000)
    resources:
        mem_mb=lambda w, input, attempt: matrix_memory(2)(w, attempt) + round(12 * input.size_mb),
    params:
        function=lambda w: plan.run(w).function,
        settings=lambda w: plan.run(w).settings,
        n_clusters=lambda w: plan.dataset(w).n_classes,
        seed=config["seed"],
        code=lambda w: code("cluster_features", plan.run(w).function),
    script:
        "../scripts/cluster_features.py"


rule cluster_auto:
    input:
        f"{RUN}/affinity.npz",
    output:
        rounds=f"{RUN}/clusters.npz",
        table=f"{RUN}/clusters.tsv",
    log:
        f"{RUN_LOG}/cluster_auto.log",
    wildcard_constraints:
        method="auto",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(2),
    params:
        n_clusters=lambda w: plan.dataset(w).n_classes,
        seed=config["seed"],
        code=code("cluster_auto"),
    script:
        "../scripts/cluster_auto.py"


rule list_neighbors:
    input:
        lambda w: plan.run(w).ranking_file,
    output:
        f"{RUN}/neighbors.tsv",
    log:
        f"{RUN_LOG}/neighbors.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(1),
    params:
        code=code("list_neighbors"),
    script:
        "../scripts/list_neighbors.py"


rule time_methods:
    input:
        lambda w: [plan.dataset(w).features_file(r.views[0]) for r in plan.experiment(w).timed.runs],
    output:
        "results/{experiment}/timings.tsv",
    log:
        "results/logs/{experiment}/timings.log",
    conda:
        "../../envs/metricfuse.yaml"
    # Taking every core keeps other jobs from disturbing the timings.
    threads: workflow.cores
    resources:
        mem_mb=matrix_memory(3),
    params:
        definition=lambda w: repr(plan.experiment(w).timed),
        seed=config["seed"],
        code=lambda w: code("time_methods", *(r.function for r in plan.experiment(w).timed.runs)),
    script:
        "../scripts/time_methods.py"
