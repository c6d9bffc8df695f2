"""The default writer: it chooses what to quote, and writes nothing of its own."""
