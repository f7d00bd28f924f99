rule aggregate:
    """Add up an experiment's shards, estimate, and check against exact answers."""
    input:
        dag.shards,
    output:
        STORE / "totals/{totals}.json",
    log:
        LOGS / "aggregate/{totals}.log",
    priority: dag.URGENT
    localrule: True
    shell:
        "{PYTHON:q} playout.steps.aggregate {RESULTS:q} {dag.name} {wildcards.totals}"
        " > {log:q} 2>&1"


rule plot:
    """Draw an experiment's figures, and word its findings."""
    input:
        dag.totals,
    output:
        STORE / "sections/{section}.json",
    log:
        LOGS / "plot/{section}.log",
    priority: dag.URGENT
    localrule: True
    shell:
        "{PYTHON:q} playout.steps.plot {RESULTS:q} {dag.name} {wildcards.section} > {log:q} 2>&1"


rule render:
    """Fill the report's templates."""
    input:
        dag.sections,
    output:
        STORE / "reports/{plan}.json",
    log:
        LOGS / "render/{plan}.log",
    localrule: True
    shell:
        "{PYTHON:q} playout.steps.render {RESULTS:q} {wildcards.plan} > {log:q} 2>&1"
