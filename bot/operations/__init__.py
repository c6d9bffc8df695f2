"""What an operator watches: logs, health, metrics and the doctor's checks."""
