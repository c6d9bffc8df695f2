"""The answering cascade and its storage. Knows nothing of Slack or files."""
