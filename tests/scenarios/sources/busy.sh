#!/bin/bash
# Traps, subshells, a pipeline, a job, a redirection to a high descriptor, and a status.
trap 'echo trapped' TRAP URG
for ((i = 0; i < 150000; i++)); do ((sum += i % 7)); done
kill -TRAP $$
kill -URG $$
exec 200>&1
echo "$sum $(seq 1000 | sort -r | head -n 1)" >&200
(exit 4) &
wait $!
echo "job $?"
trap -p
exit 3
