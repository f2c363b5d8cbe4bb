"""Solvers too large to sit beside their generator."""
