"""Fitting the calibration to labelled questions and answers."""
