"""Each family's check written the slow, obvious way, sharing no code with the verifiers.

A module has `score(parameters, certificate) -> Fraction`. Both arguments are plain JSON, the
certificate in canonical, final form. The tests use it as an oracle, the benchmark as a baseline.
"""
