"""Samples in, (frames, dimensions) out.

Each module here that defines `Settings` and `extract` is a feature type, under the module's name.
"""
