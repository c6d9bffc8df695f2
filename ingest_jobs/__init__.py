"""Keeping the store in step with the team's documents."""
