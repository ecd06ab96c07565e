"""Simulating whole piles, training the network on them, and scoring it. No check imports this."""
