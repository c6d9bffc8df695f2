"""What is learned from stored outcomes."""
