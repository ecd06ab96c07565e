"""Simulating load tests, training the network on them, and scoring it. No check imports this."""
