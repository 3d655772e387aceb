# Only the rules in this file read labels.


rule score_retrieval:
    input:
        ranking=lambda w: plan.run(w).ranking_file,
        labels=lambda w: plan.dataset(w).labels_file,
    output:
        RUN + "/retrieval.json",
    log:
        RUN_LOG + "/score_retrieval.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(1.5),
    params:
        code=code("score_retrieval"),
    script:
        "../scripts/score_retrieval.py"


rule score_clusters:
    input:
        clusters=rules.kmeans.output.rounds,
        labels=lambda w: plan.dataset(w).labels_file,
    output:
        RUN + "/clustering.json",
    log:
        RUN_LOG + "/score_clusters.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("score_clusters"),
    script:
        "../scripts/score_clusters.py"


rule collect_scores:
    input:
        scores=lambda w: plan.experiment(w).score_files,
        published=ROOT / "resources/published.tsv",
    output:
        report(
            "results/{experiment}/scores.tsv",
            caption="../report/scores.rst",
            category="{experiment}",
        ),
    log:
        "results/logs/{experiment}/scores.log",
    localrule: True
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        definition=lambda w: repr(plan.experiment(w)),
        code=code("collect_scores"),
    script:
        "../scripts/collect_scores.py"


rule write_report:
    input:
        rules.collect_scores.output,
        lambda w: plan.experiment(w).score_files + plan.experiment(w).figure_files,
        lambda w: [plan.dataset(w).samples_file, plan.dataset(w).labels_file],
    output:
        html=report(
            "results/{experiment}/report.html",
            caption="../report/report.rst",
            category="{experiment}",
        ),
        figures=directory("results/{experiment}/figures"),
        provenance="results/{experiment}/provenance.json",
    log:
        "results/logs/{experiment}/report.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=matrix_memory(2),
    params:
        definition=lambda w: repr(plan.experiment(w)),
        seed=config["seed"],
        code=code("write_report"),
        templates=content_hash(*TEMPLATES.iterdir()),
    script:
        "../scripts/write_report.py"
