"""Settings, cache keys, HDF5 files, and the jobs that the workflow's rules call."""
