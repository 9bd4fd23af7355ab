# A detector that stands gain, padding, noise and codecs; docs/extended.md has the evidence and the limits.
# replaycm run --preset extended, or snakemake --configfile workflow/presets/extended.yaml
streams: [imprint, lfcc_raw]

gmm:
  components: 64

level: true
band_edge_hz: always

augment:
  copies: 3
  crop_probability: 0.3
  crop_seconds: [0.5, 1.5]
