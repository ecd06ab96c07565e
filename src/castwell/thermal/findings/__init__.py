"""What is found in a pile: the network proposes, and the physical fit has the last word."""
