# From images to features: in one job or, for a large set, in blocks of samples.


wildcard_constraints:
    scattered=one_of(plan.scattered_features),


ruleorder: merge_features > extract_features


rule extract_features:
    input:
        samples=rules.prepare_samples.output.samples,
        models=lambda w: models_of_features(w).downloads,
    output:
        f"{DATASET}/features/{{features}}.npz",
    log:
        f"{DATASET_LOG}/features/{{features}}.log",
    conda:
        lambda w: models_of_features(w).environment
    threads: threads_above(2000)
    resources:
        mem_mb=lambda w, input, attempt: (
            attempt * (max(2000, models_of_features(w).mem_mb) + round(input.size_mb))
        ),
        runtime=lambda w, input, attempt: (
            attempt
            * minutes(plan.features(w).core_seconds / int(w.get("blocks", 1)), input.size_mb)
        ),
    params:
        function=lambda w: plan.features(w).function,
        settings=lambda w: plan.features(w).arguments,
        seed=config["seed"],
        code=lambda w: code("extract_features", plan.features(w).function),
    script:
        "../scripts/extract_features.py"


rule learn_words:
    input:
        rules.prepare_samples.output.samples,
    output:
        temp(f"{DATASET}/feature_blocks/{{features}}/words.npz"),
    log:
        f"{DATASET_LOG}/features/{{features}}/words.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: threads_above(2000)
    resources:
        mem_mb=lambda w, input, attempt: attempt * (2000 + round(input.size_mb)),
    params:
        function=LEARN_WORDS,
        settings=lambda w: plan.features(w).word_settings,
        seed=config["seed"],
        code=code("learn_words", LEARN_WORDS),
    script:
        "../scripts/learn_words.py"


use rule extract_features as extract_feature_block with:
    input:
        samples=rules.prepare_samples.output.samples,
        models=lambda w: models_of_features(w).downloads,
        words=lambda w: rules.learn_words.output if plan.features(w).learns_words else [],
    output:
        temp(f"{DATASET}/feature_blocks/{{features}}/{{block}}_of_{{blocks}}.npz"),
    log:
        f"{DATASET_LOG}/features/{{features}}/{{block}}_of_{{blocks}}.log",
    # The blocks run side by side instead.
    threads: 1


rule merge_features:
    input:
        lambda w: plan.scattered_features[w.scattered],
    output:
        "results/datasets/{scattered}.npz",
    log:
        "results/logs/datasets/{scattered}/merge.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * (1000 + round(2 * input.size_mb)),
        runtime=lambda w, input, attempt: attempt * minutes(0, input.size_mb),
    params:
        code=code("merge_features"),
    script:
        "../scripts/merge_features.py"
