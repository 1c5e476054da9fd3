"""A result in words, for the terminal, the report and the workbench."""
