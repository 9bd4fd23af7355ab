# Needs the slurm extra. Each rule derives its own threads, memory and run time; see docs/cluster.md.
executor: slurm
jobs: 100
# The trivial rules run where Snakemake does, often on a shared login node.
local-cores: 2
# A second attempt asks for twice the memory and run time.
retries: 1
keep-going: true
# Seconds for another node's file to appear on a network file system.
latency-wait: 60
# squeue needs no accounting database. Use sacct where MinJobAge is under 200 s.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 20
# default-resources:
#   slurm_account: my-project
#   slurm_partition: cpu
