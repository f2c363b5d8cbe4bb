"""Clients of a server: the smoke check, model evaluation and reports."""
