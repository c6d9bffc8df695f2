"""Understanding a message: its kind, its thread and its words."""
