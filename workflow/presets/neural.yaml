# The extended preset with two networks; docs/neural.md has the evidence. It needs the extra replaycm[neural].
# replaycm run --preset neural, or snakemake --configfile workflow/presets/neural.yaml
streams: [imprint, lfcc_raw, lcnn_128ms, lcnn_64ms]

# Each network sees 1.5 s of one kilohertz at a time, so it cannot learn a voice or a room by heart.
features:
  lcnn_128ms:
    {type: spectrogram, frame_ms: 128, hop_ms: 32, low_hz: 80, high_hz: 6900, lcnn: {crop_frames: 48}}
  lcnn_64ms:
    {type: spectrogram, frame_ms: 64, hop_ms: 16, low_hz: 80, high_hz: 6900, lcnn: {crop_frames: 96, crop_dimensions: 64}}

gmm:
  components: 64

level: true
band_edge_hz: always

augment:
  copies: 4
  speed_probability: 0.5
  speed: [0.9, 1.15]
  crop_probability: 0.3
  crop_seconds: [0.5, 1.5]
