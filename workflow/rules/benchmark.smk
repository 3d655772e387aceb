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
