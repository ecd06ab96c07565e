"""What a job remembers: its history, and apart from that a cache that may be deleted."""
