"""The signal processing that feature types share."""
