"""Fitting the model of meaning. See README.md in this folder."""
