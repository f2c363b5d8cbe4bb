"""What an operator can set."""

from dataclasses import dataclass, field

from qgdiscovery.defaults import TIME_LIMIT, RewardMode


@dataclass(frozen=True)
class Settings:
    reward_mode: RewardMode = "increments"
    time_limit: float = TIME_LIMIT
    idle_timeout: float = 900.0
    max_episodes: int = 100_000
    #: If set, every request but /health must carry it in X-API-Key.
    api_key: str = field(default="", repr=False)
    #: Stop when standard input ends, as it does when the process that holds it dies.
    until_eof: bool = False
