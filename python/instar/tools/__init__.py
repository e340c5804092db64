"""Scripts that Instar runs on their own. They import only the standard library."""
