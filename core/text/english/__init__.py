"""Every English word list and pattern that Citewell uses."""
