"""The Open Reward Standard over HTTP."""

ENVIRONMENT = "qg-discovery"
DEPLOYMENT = f"GeneralReasoning/{ENVIRONMENT}"
