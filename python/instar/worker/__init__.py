"""The process in which Instar runs Python code. src/exec/worker_pool.h starts it."""
