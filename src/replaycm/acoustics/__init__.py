"""Rooms, devices, noise and codecs: the transforms that the demo, augmentation and stress tests share."""
