"""Thermal integrity profiling: is there soil or slurry in this pile?"""
