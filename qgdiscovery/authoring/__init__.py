"""Generators, reference solvers, imports and the audit. The server never imports these."""
