# Trains from live speech alone, on simulated replay; docs/general.md has the evidence and the limits.
# replaycm run --preset general corpus=FOLDER, or snakemake --configfile workflow/presets/general.yaml
streams: [imprint, spectrogram]

features:
  imprint: {model: mlp}
  spectrogram: {low_hz: 80, high_hz: 6900, bands: 128}

lcnn: {network: medium, crop_frames: 24, steps: 8000, round_steps: 500}

# Dev's good loudspeakers cannot be told from live speech, and would push the EER threshold into it.
miss_rate: 0.05

level: true
band_edge_hz: always

simulate_replay: {seed: 0}

# For both classes, so that nothing here marks either.
augment:
  copies: 12
  speed_probability: 0.5
  speed: [0.9, 1.5]
  reflections_probability: 0.4
  room_probability: 0.6
  direct_db: [-2, 22]
  crop_probability: 0.6
  crop_seconds: [0.35, 1.3]
  snr_db: [8, 45]
  hum_probability: 0.2
  microphone_probability: 0.85
  low_cut_hz: [20, 180]
  codec_probability: 0.3
