# This machine. Snakemake loads this profile by itself; --cores N overrides it.
cores: all
rerun-incomplete: true
show-failed-logs: true
