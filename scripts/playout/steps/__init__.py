"""One module a rule of the workflow, each runnable by hand with `python -m`."""

import gc

# Importing is much of a short job, and collecting garbage meanwhile slows it by a tenth.
gc.set_threshold(50_000)
