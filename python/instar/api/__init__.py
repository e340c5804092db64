"""The caller's side of the Python API. It writes a config, starts the program and reads its report."""
