"""What is found in a trace: the network reads it, a fitted wave model has its say, and the engineer has the last."""
