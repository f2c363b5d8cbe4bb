"""Any order of calls, against a model of the rules that shares no code with the ledgers."""

import asyncio
import json
from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from qgdiscovery.episode import Episode
from tests.core.examples import BROKEN_PROOF, CANDIDATES, PROOF, SCORES, STAR, SUBADDITIVITY, SUMS
from tests.core.test_episode import EchoBackend
from tests.staged_example import final_rows, rows

JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text("x\ud800\0", min_size=1),
    lambda inner: st.lists(inner, min_size=1, max_size=2),
    max_leaves=3,
).filter(lambda value: value is not None)
RARELY = st.sampled_from([True, False, False, False])


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.loop = asyncio.new_event_loop()
        self.probes, self.bash_calls, self.total, self.over = 24, 100, Fraction(0), False
        self.paid = []

    @initialize(mode=st.sampled_from(["increments", "cumulative"]))
    def begin(self, mode):
        self.episode = Episode(self.task, backend=EchoBackend(), reward_mode=mode)

    def teardown(self):
        self.loop.run_until_complete(asyncio.sleep(0))
        self.loop.close()

    def call(self, tool, arguments, *, cost="probe", worth=0, file=None):
        """Make the call, and say whether it took effect. `worth` is the total that it deserves."""
        if file is not None:
            self.call("write", {"path": "c.json", "content": json.dumps(arguments)}, cost=None)
            tool, arguments = "submit_file", {"path": "c.json", **file}
        result = self.loop.run_until_complete(self.episode.apply(tool, arguments))
        spent = {"probe": not self.probes, "bash": not self.bash_calls}.get(cost)
        refused, before = bool(self.over or spent), self.total
        if not refused:
            self.probes -= cost in ("probe", "invalid final") and self.probes > 0
            self.bash_calls -= cost == "bash"
            self.over = cost == "final"
            self.total = max(self.total, Fraction(worth))
        cumulative = self.episode.reward_mode == "cumulative"
        assert result.reward == float(self.total if cumulative else self.total - before)
        assert (result.status == "refused") == refused
        assert result.finished == self.over
        assert result.metadata["probes_left"] == self.probes >= 0
        assert result.metadata["bash_calls_left"] == self.bash_calls >= 0
        assert result.metadata["total_reward"] == float(self.total)
        assert result.metadata["complete"] == (self.total == 1)
        if result.reward and not cumulative:
            self.paid.append(result.reward)
        return not refused

    @invariant()
    def rewards_add_up_to_at_most_one_in_any_order(self):
        assert all(sum(order) <= 1 for order in permutations(self.paid))

    @rule()
    def inspect(self):
        self.call("inspect_problem", {}, cost=None)

    @rule(times=st.sampled_from([1, 60]))
    def bash(self, times):
        for _ in range(times):
            self.call("bash", {"command": "true"}, cost="bash")

    @rule(
        tool=st.sampled_from(["check_calculation", "analyze_matrix", "check_candidate"]),
        junk=JUNK,
        times=st.sampled_from([1, 11]),
    )
    def waste_probes(self, tool, junk, times):
        for _ in range(times):
            self.call(tool, {"rows": junk})

    @rule(junk=JUNK)
    def malformed_final(self, junk):
        self.call("submit_certificate", {"rows": junk}, cost="invalid final")

    @rule(really=RARELY)
    def give_up(self, really):
        if really:
            self.call("submit_certificate", {}, cost="final")


class Binary(Machine):
    task = SUBADDITIVITY

    @rule(right=st.booleans(), file=st.sampled_from([None, {"mode": "check"}]))
    def check(self, right, file):
        self.call("check_contraction", PROOF if right else BROKEN_PROOF, file=file)

    @rule(right=st.booleans(), file=st.sampled_from([None, {}]))
    def final(self, right, file):
        proof = PROOF if right else BROKEN_PROOF
        self.call("submit_certificate", proof, cost="final", worth=right, file=file)


class Staged(Machine):
    task = SUMS
    accepted = ()

    @rule(
        step=st.integers(1, 3) | st.none(),
        first=st.integers(0, 1),
        wrong=RARELY,
        file=st.booleans(),
    )
    def milestone(self, step, first, wrong, file):
        step = step or min(len(self.accepted) + 1, 3)
        due = not wrong and step == len(self.accepted) + 1
        arguments = {"rows": rows(step + wrong, first)} | ({} if file else {"step": step})
        worth = ["1/5", "1/2", "1"][step - 1] if due else 0
        took = self.call(
            "submit_milestone", arguments, worth=worth, file={"step": step} if file else None
        )
        if took and due:
            self.accepted += (first,)

    @rule(firsts=st.tuples(*[st.integers(0, 1)] * 3), really=RARELY)
    def final(self, firsts, really):
        if really:
            same = firsts[: len(self.accepted)] == self.accepted
            self.call("submit_certificate", {"rows": final_rows(*firsts)}, cost="final", worth=same)


class Search(Machine):
    task = STAR

    @rule(count=st.sampled_from(list(SCORES)), file=st.sampled_from([None, {}]))
    def submit(self, count, file):
        self.call("submit_candidate", CANDIDATES[count], worth=SCORES[count], file=file)

    @rule(
        count=st.sampled_from(list(SCORES)),
        tool=st.sampled_from(["check_candidate", "evaluate_graph"]),
    )
    def check(self, count, tool):
        self.call(tool, CANDIDATES[count])

    @rule(count=st.sampled_from(list(SCORES)), really=RARELY)
    def final(self, count, really):
        if really:
            self.call("submit_certificate", CANDIDATES[count], cost="final", worth=SCORES[count])


@pytest.mark.parametrize("machine", [Binary, Staged, Search])
def test_any_order_of_calls(machine):
    run_state_machine_as_test(machine, settings=settings(max_examples=60, stateful_step_count=25))
