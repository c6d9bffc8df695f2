"""From Slack's events to stored requests."""
