"""Data sets of the Hugging Face Hub, through the `datasets` package."""
