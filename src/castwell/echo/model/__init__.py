"""The network that reads an averaged trace: its inputs, its layers, its answers and its file."""
