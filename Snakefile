# A study, from config.yaml to results/report.html. docs/architecture.md has the picture.

from playout.launch.dag import Dag

dag = Dag.of(workflow)


include: "workflow/rules/common.smk"
include: "workflow/rules/play.smk"
include: "workflow/rules/present.smk"


rule publish:
    """Put the results under their fixed names. With no outputs it always runs, so none is stale."""
    default_target: True
    input:
        STORE / f"reports/{PLAN}.bin",
    log:
        LOGS / f"publish/{PLAN}.log",
    retries: 0
    localrule: True
    shell:
        "{PYTHON:q} playout.steps.publish {RESULTS:q} {PLAN} > {log:q} 2>&1"
