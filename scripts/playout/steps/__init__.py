"""One module a rule of the workflow, each runnable by hand with `python -m`."""
