import runpy

import pytest

from tests.support import ROOT

pytest.importorskip("trl", reason="TRL is not installed: make test-consumers")


def test_a_staged_episode_totals_1(staged, reward_mode):
    task, replies = staged
    example = runpy.run_path(str(ROOT / "examples" / "trl_grpo.py"))
    spec = example["training_spec"]()
    row = next(row for row in spec.train_dataset if row["id"] == task.id)
    played, idle = spec.environment_factory(), spec.environment_factory()
    try:
        assert task.parameters_text in played.reset(**row)
        for reply in replies:
            [(tool, arguments)] = reply.calls
            assert getattr(played, tool)(**arguments).startswith("[accepted]")
        # TRL does not stop at `finished`.
        assert played.finished and played.inspect_problem().startswith("[refused]")
    finally:
        played._close()
    assert example["total_reward"](environments=[played, idle]) == [1, 0]
    assert spec.reward_funcs(environments=[played]) == [1 if reward_mode == "cumulative" else 0]
    played.metadata[-1]["faulted"] = True
    assert example["total_reward"](environments=[played]) == [None]
