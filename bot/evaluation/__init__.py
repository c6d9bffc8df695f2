"""Scoring a team's own questions against its own documents."""
