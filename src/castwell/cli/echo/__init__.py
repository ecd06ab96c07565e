"""Low-strain echo tests: is this pile whole, and as long as it should be?"""
