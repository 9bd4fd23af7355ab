"""results/NAME: which files are ours, what they came from, and copying them there."""
