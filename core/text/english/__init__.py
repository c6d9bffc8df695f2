"""English word lists and patterns for prose. A file format's keywords stay with its reader."""
