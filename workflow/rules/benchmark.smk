rule time_against_snfpy:
    output:
        report(
            "results/benchmark/timings.tsv",
            caption="../report/benchmark.rst",
            category="benchmark",
        ),
    log:
        "results/logs/benchmark.log",
    conda:
        "../../envs/benchmark.yaml"
    # Taking every core keeps other jobs from disturbing the timings.
    threads: workflow.cores
    resources:
        # snfpy holds about 16 float64 matrices at once.
        mem_mb=1000 + 16 * 8 * max(config["benchmark"]["samples"]) ** 2 // 10**6,
    params:
        samples=config["benchmark"]["samples"],
        seed=config["seed"],
        code=code("run_benchmark"),
    script:
        "../scripts/run_benchmark.py"


rule time_methods:
    input:
        lambda w: [plan.dataset(w).features_file(r.views[0]) for r in plan.experiment(w).timed.runs],
    output:
        "results/{experiment}/timings.tsv",
    log:
        "results/logs/{experiment}/timings.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: workflow.cores
    resources:
        mem_mb=matrix_memory(3),
    params:
        definition=lambda w: repr(plan.experiment(w).timed),
        seed=config["seed"],
        code=lambda w: code("time_methods", *(r.function for r in plan.experiment(w).timed.runs)),
    script:
        "../scripts/time_methods.py"
