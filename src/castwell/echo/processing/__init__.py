"""From raw blows to one trace, and what is measured on it without the network."""
