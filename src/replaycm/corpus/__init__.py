"""Every layout of a corpus as one table of utterances; score files; the demo corpus."""
