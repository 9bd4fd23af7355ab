# Snakemake applies this to every run, and it wins over --profile key by key.
scheduler: greedy
# Keys in the cached paths decide what is up to date, so Snakemake's own records must not.
rerun-triggers: [mtime]
# A file gets its name only when it is whole, so one that a killed run's job went on to finish is kept.
ignore-incomplete: true
# Snakemake's lock outlives a kill. The workflow takes one that ends with its process.
nolock: true
show-failed-logs: true
