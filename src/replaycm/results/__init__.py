"""A finished experiment, its tables and its report. Only here do scores meet the labels of a test set."""
