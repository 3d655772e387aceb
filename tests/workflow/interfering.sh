#!/usr/bin/env bash
# interfering.sh RULE COMMAND [ARGUMENT ...]
# Runs COMMAND, cancels the first Slurm job of RULE, and lists all jobs in jobs.txt.
set -uo pipefail
rule=$1
shift

cancel_first() {
    until job=$(squeue --noheader --format '%i %k' | grep -m 1 " rule_${rule}_wildcards"); do
        sleep 0.3
    done
    scancel "${job%% *}"
}
cancel_first &
watcher=$!

"$@"
status=$?
kill "$watcher" 2> /dev/null
squeue --noconvert --noheader --states all --sort i --format '%k|%T|%C|%m|%l' > jobs.txt
exit "$status"
