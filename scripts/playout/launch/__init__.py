"""Running the workflow: what the Snakefile asks of playout, and playout of Snakemake."""
