# The paper's experiment. Every value here is the default; docs/settings.md lists all settings.
# Paths are relative to the folder of the run.

# demo (synthetic), a folder with live/ and replayed/, an official corpus, or a table with path and label.
corpus: demo

# Results go to results/NAME. null names it after the corpus.
experiment: null

# Up to 12. Built in: cqcc, cqcc_v2, mfcc, lfcc, imfcc, mfs, lfs, and more in docs/settings.md.
streams: [cqcc, mfcc, lfs, mfs]

# Change a built-in feature key by key, or define your own and add its name to streams.
# features:
#   mfs: {filters: 100, width: 3, normalize: cms}
#   mfcc: {model: mlp}  # or gmm, linear, logistic, lcnn
#   lcnn: {type: scores, dev: lcnn.dev.txt, eval: lcnn.eval.txt}
#   flux: {type: python, file: flux.py}

gmm:
  components: [64, 128, 256, 512]  # a number, or a list to choose from on dev
  iterations: 20
  seed: 0

cohort:
  size: 30  # likewise

# true cuts the silence before and after the speech.
trim: false

# Where does it break? More corpora to score, and eval under noise, codecs and other conditions.
# tests: {phones: recordings/}
stress: false

# false scores the test sets without keeping their audio and features, which take about 700 MB an hour.
cache_tests: true

# true also trains on copies that went through random rooms, noise, microphones and codecs.
augment: false

# true makes spoofs from the genuine recordings, with simulated loudspeakers.
simulate_replay: false

# A study runs every combination of these values, for each seed and each speaker-disjoint fold.
# vary: {features.mfs.width: [2, 3, 5]}
# seeds: 3
# folds: 5

# For your own rules. replaycm never reads it.
custom: {}
