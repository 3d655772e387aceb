rule fuse:
    input:
        unpack(run_inputs),
    output:
        affinity=f"{RUN}/affinity.npz",
        graph=f"{RUN}/graph.npz",
    log:
        f"{RUN_LOG}/fuse.log",
    wildcard_constraints:
        method=one_of(FUSIONS),
        variant="[^/=]+",
    conda:
        lambda w: f"../../envs/{'peers' if w.method in PEERS else 'metricfuse'}.yaml"
    threads: threads_above(4000)
    resources:
        mem_mb=fusion_memory,
    params:
        run=lambda w: plan.run(w).fusion,
        top=TOP,
        seed=lambda w: plan.run(w).seed,
        code=lambda w: code("fuse", plan.run(w).function),
    script:
        "../scripts/fuse.py"


# A point of a sweep, or a further seed, keeps its scores and not the matrix.
use rule fuse as fuse_for_sweep with:
    output:
        affinity=temp(f"{RUN}/affinity.npz"),
        graph=temp(f"{RUN}/graph.npz"),
    wildcard_constraints:
        method=one_of(FUSIONS),
        variant="[^/=]+=[^/]+",


rule place_queries:
    input:
        unpack(run_inputs),
        graph=f"{RUN}/graph.npz",
    output:
        f"{RUN}/queries.npz",
    log:
        f"{RUN_LOG}/place_queries.log",
    wildcard_constraints:
        method=one_of(FUSIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=fusion_memory,
    params:
        run=lambda w: plan.run(w).fusion,
        seed=lambda w: plan.run(w).seed,
        code=code("place_queries"),
    script:
        "../scripts/place_queries.py"


rule embed_graph:
    input:
        f"{RUN}/affinity.npz",
        samples=samples_file,
    output:
        f"{RUN}/embedding.npz",
    log:
        f"{RUN_LOG}/embed_graph.log",
    wildcard_constraints:
        method=one_of(FUSIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(4000)
    resources:
        mem_mb=matrix_memory(3),
    params:
        seed=lambda w: plan.run(w).seed,
        code=code("embed_graph"),
    script:
        "../scripts/embed_graph.py"


for job in plan.projection_jobs:

    rule:
        name:
            f"project_{job.experiment}_{job.name}"
        input:
            features=job.features_file,
            samples=samples_file,
        output:
            job.outputs,
        log:
            f"results/logs/{{experiment}}/project/{job.name}.log",
        wildcard_constraints:
            experiment=one_of([job.experiment]),
        conda:
            "../../envs/metricfuse.yaml"
        threads: threads_above(10_000)
        resources:
            mem_mb=projection_memory,
            runtime=partial(projection_minutes, len(job.runs)),
        params:
            tasks=job.tasks,
            code=partial(projection_code, job),
        script:
            "../scripts/project.py"


rule search_projected:
    input:
        f"{RUN}/embedding.npz",
    output:
        f"{RUN}/queries.npz",
    log:
        f"{RUN_LOG}/search_projected.log",
    wildcard_constraints:
        method=one_of(PROJECTIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1000 + round(6 * input.size_mb)),
    params:
        code=code("search_projected"),
    script:
        "../scripts/search_projected.py"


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
        function=VECTOR_DISTANCES,
        settings={"metric": "euclidean"},
        block=(0, 1),
        code=code("compute_distances", VECTOR_DISTANCES),


rule kmeans:
    input:
        f"{RUN}/embedding.npz",
        samples=samples_file,
    output:
        rounds=f"{RUN}/clusters.npz",
        table=f"{RUN}/clusters.tsv",
    log:
        f"{RUN_LOG}/kmeans.log",
    wildcard_constraints:
        method=one_of(FUSIONS - {"auto"}),
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1000 + round(6 * input.size_mb)),
    params:
        rounds=lambda w: plan.run(w).rounds,
        seed=lambda w: plan.run(w).seed,
        code=code("kmeans"),
    script:
        "../scripts/kmeans.py"


ruleorder: cluster_fusion > kmeans


rule cluster_fusion:
    input:
        unpack(run_inputs),
        graph=f"{RUN}/graph.npz",
    output:
        rounds=f"{RUN}/clusters.npz",
        table=f"{RUN}/clusters.tsv",
    log:
        f"{RUN_LOG}/cluster_fusion.log",
    wildcard_constraints:
        experiment=one_of(AS_FUSE),
        method=one_of(FUSIONS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(2),
    params:
        run=lambda w: plan.run(w).fusion,
        clustering=lambda w: plan.experiment(w).clustering,
        unaided=lambda w: bool(plan.experiment(w).unaided_measures),
        seed=lambda w: plan.run(w).seed,
        code=code("cluster_fusion"),
    script:
        "../scripts/cluster_fusion.py"


# The papers' protocol leaves the method auto its own step.
use rule cluster_fusion as cluster_auto with:
    wildcard_constraints:
        experiment=one_of(plan.experiments.keys() - AS_FUSE),
        method="auto",


rule list_neighbors:
    input:
        lambda w: (
            f"{plan.run(w).folder}/graph.npz"
            if w.experiment in AS_FUSE and w.method in FUSIONS
            else plan.run(w).ranking_file
        ),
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
        top=TOP,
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
