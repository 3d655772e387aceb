rule read_tables:
    input:
        files=lambda w: plan.source_files(w) + Files.of(plan.dataset(w).files).inputs(),
        models=lambda w: models_of_tables(w).downloads,
    output:
        f"{DATASET}/tables.npz",
    log:
        f"{DATASET_LOG}/tables.log",
    conda:
        lambda w: models_of_tables(w).environment
    threads: lambda w: 8 if models_of_tables(w).names else 1
    resources:
        mem_mb=lambda w, attempt: (
            4 ** (attempt - 1) * Files.of(plan.dataset(w).files).reading_work().mem_mb
            + models_of_tables(w).mem_mb
        ),
    params:
        function=lambda w: plan.dataset(w).reader.tables_function,
        views=lambda w: {
            name: plan.dataset(w).view_settings(name) for name in plan.dataset(w).views
        },
        reading=lambda w: {
            key: getattr(plan.dataset(w), key) for key in ("match_ids", "skip_unreadable")
        },
        unwatched=lambda w: Files.of(plan.dataset(w).files).unwatched(),
        seed=config["seed"],
        code=lambda w: code(
            "read_tables", *filter(None, [plan.dataset(w).reader.tables_function]), *DESCRIBE
        ),
    script:
        "../scripts/read_tables.py"


rule prepare_table:
    input:
        tables=rules.read_tables.output[0],
        samples=rules.prepare_samples.output.samples,
    output:
        f"{DATASET}/tables/{{view}}.npz",
    log:
        f"{DATASET_LOG}/tables/{{view}}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1000 + round(6 * input.size_mb)),
    params:
        settings=lambda w: {
            "metric": plan.view(w).metric or None,
            "scaling": plan.view(w).scaling,
            "components": plan.view(w).components,
            "impute": plan.dataset(w).impute,
        },
        code=code("prepare_table"),
    script:
        "../scripts/prepare_table.py"


rule follow_recipes:
    input:
        tables=rules.read_tables.output[0],
        samples=rules.prepare_samples.output.samples,
    output:
        features=f"{DATASET}/recipes/features.npz",
        components=f"{DATASET}/recipes/components.npz",
    log:
        f"{DATASET_LOG}/recipes.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1500 + round(12 * input.size_mb)),
    params:
        recipes=lambda w: {
            name: view.recipe for name, view in plan.dataset(w).views.items() if view.recipe
        },
        code=code("follow_recipes"),
    script:
        "../scripts/follow_recipes.py"


rule compute_distances:
    input:
        lambda w: plan.dataset(w).features_file(w.view),
    output:
        temp(f"{DATASET}/blocks/{{view}}/{{block}}_of_{{blocks}}.npz"),
    log:
        f"{DATASET_LOG}/distances/{{view}}/{{block}}_of_{{blocks}}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(4000)
    resources:
        mem_mb=lambda w, input, attempt: (
            matrix_memory(2 / plan.view(w).blocks)(w, attempt) + round(6 * input.size_mb)
        ),
    params:
        function=lambda w: plan.view(w).function,
        settings=lambda w: plan.view(w).settings,
        block=lambda w: (int(w.block), int(w.blocks)),
        code=lambda w: code("compute_distances", plan.view(w).function),
    script:
        "../scripts/compute_distances.py"


rule merge_distances:
    input:
        lambda w: plan.dataset(w).block_files(w.view),
    output:
        f"{DATASET}/distances/{{view}}.npz",
    log:
        f"{DATASET_LOG}/distances/{{view}}/merge.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(2),
    params:
        code=code("merge_distances"),
    script:
        "../scripts/merge_distances.py"


rule read_neighbor_lists:
    input:
        source=lambda w: plan.source_file(plan.view(w).neighbors),
        samples=rules.prepare_samples.output.samples,
    output:
        f"{DATASET}/neighbors/{{view}}.npz",
    log:
        f"{DATASET_LOG}/neighbors/{{view}}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, attempt: attempt * 1000,
    params:
        function=lambda w: plan.dataset(w).reader.lists_function,
        code=lambda w: code("read_neighbor_lists", plan.dataset(w).reader.lists_function),
    script:
        "../scripts/read_neighbor_lists.py"
