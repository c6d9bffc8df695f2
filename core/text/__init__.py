"""Words, numbers and the layout of stored text."""
