# snakemake TARGET --workflow-profile slurm; see docs/slurm.md.
executor: slurm
jobs: 100
cores: 800
# Timing rules ask for every core, and no node has them all.
max-threads: 8
# Run time and the rules' memory grow with `attempt`.
retries: 2
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
# Works on a cluster that keeps no accounts. A job that squeue has forgotten is looked up with
# sacct, or else judged by its outputs: see metricfuse/workflow/slurm_status.py.
slurm-status-command: squeue

# The rules for features and for your own files work out their run time themselves.
default-resources:
  runtime: attempt * (120 + round(input.size_mb / 20)) # minutes
  # slurm_account: my-account
  # slurm_partition: my-partition

# These jobs take seconds, less than a wait in the queue.
groups:
  score_retrieval: scoring
  score_clusters: scoring
  list_neighbors: scoring
  merge_features: merging
group-components:
  scoring: 20
  merging: 10

# The plugin runs a group's jobs in turn. With one lane, the group asks for the memory of its
# largest job and the sum of the run times, and not for a core and memory for each.
resources:
  lanes: 1
set-resource-scopes:
  lanes: local
set-resources:
  score_retrieval: &small
    lanes: 1
    runtime: attempt * (3 + round(input.size_mb / 200))
  score_clusters: *small
  list_neighbors: *small
  merge_features: *small
