# snakemake TARGET --workflow-profile slurm
# Rules state their own threads and memory. Downloads run on the submitting machine.
executor: slurm
jobs: 100
cores: 800
retries: 1
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
# The default, sacct, waits forever on a cluster that keeps no accounts.
slurm-status-command: squeue
default-resources:
  runtime: 120
  # slurm_account: my-account
  # slurm_partition: my-partition
