# The synthetic demo at the size of ASVspoof 2017, for benchmarks: 18,032 utterances, 15.6 hours.
corpus: demo
experiment: demo-2017-size
demo: {train: 3016, dev: 1710, eval: 13306, seconds: 3.115}
