"""Exact arithmetic, with no knowledge of tasks."""
