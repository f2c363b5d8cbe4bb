import os

from hypothesis import HealthCheck, settings

# The SDK reads these when a client is made. No test may reach the hosted service.
os.environ["OPENREWARD_API_URL"] = os.environ["OPENREWARD_SESSION_URL"] = "http://127.0.0.1:9"
os.environ["OPENREWARD_DISABLE_UPDATE_CHECK"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
