"""The commands under ``castwell load``."""
