rule simulate:
    """Play one shard: a run of trials at one or more points of an experiment."""
    output:
        STORE / "shards/{shard}.bin",
    log:
        LOGS / "simulate/{shard}.log",
    priority: dag.seconds  # longest first, so that no core waits long at the end
    resources:
        mem_mb=dag.megabytes,
        runtime=dag.minutes,
    shell:
        "{PYTHON:q} playout.steps.simulate {RESULTS:q} {PLAN} {wildcards.shard} > {log:q} 2>&1"
