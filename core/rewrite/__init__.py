"""Turning a message into the queries that search for its answer."""
