"""Errors, validation, atomic files, HDF5 records, threads and compiled kernels."""
