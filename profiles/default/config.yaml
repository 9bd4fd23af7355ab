# Snakemake applies this to every run, your own rules included, and it wins over --profile key by key.
scheduler: greedy
# A line a stage, and a failed job's cause at the end. With -n, -p or --verbose, Snakemake prints as usual.
logger: replaycm
show-failed-logs: true
# What a killed job left half written is made again.
rerun-incomplete: true
# Snakemake's lock outlives a kill. The workflow takes one that ends with its process.
nolock: true
