"""The network that reads whole piles: its inputs, its layers, its answers and its file."""
