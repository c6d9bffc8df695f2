"""The Qdrant index, derived from the SQL record."""
