"""One module for each place that documents come from."""
