"""The `citewell` command, one module for each group of subcommands."""
