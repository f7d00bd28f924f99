import sys

from playout.store.layout import FINGERPRINT, TRIALS

PYTHON = [sys.executable, "-P", "-m"]
RESULTS, STORE, LOGS = dag.layout.root, dag.layout.store, dag.layout.logs


# A fingerprint in each path, not a file's time, is what makes work rerun.
wildcard_constraints:
    sweep=FINGERPRINT,
    totals=FINGERPRINT,
    section=FINGERPRINT,
    plan=FINGERPRINT,
    trials=TRIALS,


onstart:
    dag.start()


onsuccess:
    dag.finish()


onerror:
    dag.finish()
