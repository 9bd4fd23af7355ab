"""Experiments and studies as the rules see them: corpora in shards, and what their jobs need."""
