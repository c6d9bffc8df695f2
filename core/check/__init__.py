"""The gates that a draft must pass."""
