# The best detector that we could build with this stack; docs/extended.md has the evidence.
# replaycm run --preset extended, or snakemake --configfile workflow/presets/extended.yaml
streams: [cqcc, echo, lfcc_raw, ripple, ripple_short]
