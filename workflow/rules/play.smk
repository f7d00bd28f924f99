rule fit:
    """Turn measured data into the values that a game plays with."""
    output:
        STORE / "fits/{sweep}.json",
    log:
        LOGS / "fit/{sweep}.log",
    priority: dag.URGENT
    localrule: True
    shell:
        "{PYTHON:q} playout.steps.fit {RESULTS:q} {wildcards.sweep} > {log:q} 2>&1"


rule simulate:
    """Play one shard: a run of trials at every point of an experiment."""
    input:
        ancient(dag.fit),
    output:
        STORE / "shards/{sweep}/{trials}.json",
    log:
        LOGS / "simulate/{sweep}/{trials}.log",
    priority: dag.seconds  # longest first, so that no core waits long at the end
    resources:
        mem_mb=dag.megabytes,
        runtime=dag.minutes,
    shell:
        "{PYTHON:q} playout.steps.simulate {RESULTS:q} {wildcards.sweep} {wildcards.trials}"
        " > {log:q} 2>&1"
