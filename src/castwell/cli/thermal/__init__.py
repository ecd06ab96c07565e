"""The commands under ``castwell thermal``."""
