# The simulate rule works out its own memory and time, and doubles both on each retry.
executor: slurm
jobs: 200
retries: 3
scheduler: greedy
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
slurm-pass-command-as-script: true # which keeps odd characters in paths from the shell
