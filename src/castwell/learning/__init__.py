"""What the methods' networks share: priors, data sets, the training loop, calibration and model files."""
