"""The Open Reward Standard over HTTP."""
