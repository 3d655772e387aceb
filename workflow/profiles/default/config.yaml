# This machine. Snakemake loads this profile by itself; --cores N overrides it.
cores: all
rerun-incomplete: true
show-failed-logs: true
# Solving a programme for each choice of jobs would take longer than most jobs do.
scheduler: greedy
