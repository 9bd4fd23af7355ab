"""The synthetic demo corpus: its table, and its audio."""
