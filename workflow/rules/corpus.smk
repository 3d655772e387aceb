# The method auto on many studies. A job takes a whole part, since most sets take only seconds.


rule corpus_views:
    input:
        lambda w: [file for files in corpus_files(w).values() for file in files],
    output:
        directory("results/corpus/views/{part}"),
    log:
        "results/logs/corpus/views/{part}.log",
    wildcard_constraints:
        part=one_of(CORPUS_PARTS),
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        files=corpus_files,
        seed=config["seed"],
        code=lambda w: code("corpus_views"),
    script:
        "../scripts/corpus_views.py"


# One job for all sets, since muon compiles anew in each process.
rule corpus_peer:
    input:
        expand(rules.corpus_views.output, part=CORPUS_PARTS),
    output:
        directory("results/corpus/peers/{peer}"),
    log:
        "results/logs/corpus/peers/{peer}.log",
    wildcard_constraints:
        peer=one_of(PEERS),
    conda:
        "../../envs/peers.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        seed=config["seed"],
        code=lambda w: code("corpus_peer", PEERS[w.peer].function),
    script:
        "../scripts/corpus_peer.py"


rule corpus_peer_scores:
    input:
        views=expand(rules.corpus_views.output, part=CORPUS_PARTS),
        peer=rules.corpus_peer.output[0],
    output:
        "results/corpus/peer_scores/{peer}.tsv",
    log:
        "results/logs/corpus/peer_scores/{peer}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        seed=config["seed"],
        code=lambda w: code("corpus_peer_scores"),
    script:
        "../scripts/corpus_peer_scores.py"


rule corpus_scores:
    input:
        rules.corpus_views.output[0],
    output:
        "results/corpus/scores/{part}.tsv",
    log:
        "results/logs/corpus/scores/{part}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        seed=config["seed"],
        code=lambda w: code("corpus_scores"),
    script:
        "../scripts/corpus_scores.py"


rule corpus_ablation:
    input:
        rules.corpus_views.output[0],
    output:
        "results/corpus/ablation/{part}.tsv",
    log:
        "results/logs/corpus/ablation/{part}.log",
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        seed=config["seed"],
        code=lambda w: code("corpus_ablation"),
    script:
        "../scripts/corpus_ablation.py"


rule corpus:
    input:
        expand(rules.corpus_scores.output, part=CORPUS_PARTS),
        expand(rules.corpus_peer_scores.output, peer=PEERS),
        expand(rules.corpus_ablation.output, part=HALVES),
    output:
        scores="results/corpus/sets.tsv",
        means="results/corpus/means.tsv",
    log:
        "results/logs/corpus/means.log",
    localrule: True
    conda:
        "../../envs/metricfuse.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=lambda w: code("corpus_means"),
    script:
        "../scripts/corpus_means.py"
