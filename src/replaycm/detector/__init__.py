"""The selected system in one file, and scoring new recordings with it."""
