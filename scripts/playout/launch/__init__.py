"""Starts Snakemake, and gives the Snakefile its plan."""
