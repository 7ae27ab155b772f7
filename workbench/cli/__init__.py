"""The `workbench` command, one module a subcommand."""
