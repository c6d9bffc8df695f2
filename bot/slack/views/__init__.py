"""What Slack shows: blocks, replies and the explanation."""
