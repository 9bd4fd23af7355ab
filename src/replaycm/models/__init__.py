"""From an utterance's frames to one score. `base` has the interface that each model follows."""
