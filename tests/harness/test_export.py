import json

import pytest

from qgdiscovery.errors import InputError
from tests.harness.conftest import command
from tests.harness.scripted import Say, in_turn


def exported(*arguments):
    return [json.loads(line) for line in command("export", *arguments).stdout.splitlines()]


def test_only_the_train_split_unless_told_otherwise(solved_run, world):
    def tasks(lines):
        prompts = [line["messages"][0]["content"] for line in lines]
        return sorted(t.id for p in prompts for t in world.tasks.values() if t.parameters_text in p)

    assert tasks(exported(solved_run)) == ["search", "search", "staged", "staged"]
    assert tasks(exported(solved_run, "--split", "test")) == ["binary", "binary"]
    assert len(exported(solved_run, "--split", "train,test")) == 6


def test_a_line_is_a_chat_of_the_calls_that_were_made(evaluate, model, world):
    first, *_, final = world.solutions["staged"]
    mixed = Say([("submit_milestone", "{broken"), *first.calls], "Step 1.", "I see it.")
    staged = in_turn(Say(text="Hm."), mixed, final)
    model.policy = lambda r: staged(r) if world.task_of(r) == "staged" else Say()
    evaluate("--tasks", "staged,search")
    [line] = exported(evaluate.folder)
    _, asked, answered, last = line["messages"]
    assert [message["role"] for message in line["messages"][1:]] == [
        "assistant",
        "tool",
        "assistant",
    ]
    [made] = asked["tool_calls"]
    assert json.loads(made["function"]["arguments"]) == first.calls[0][1]
    assert answered["tool_call_id"] == made["id"] and "Milestone 1" in answered["content"]
    assert last["tool_calls"][0]["function"]["name"] == "submit_certificate"
    assert (asked["content"], "reasoning_content" in asked) == ("Step 1.", False)
    assert [tool["function"]["name"] for tool in line["tools"]] == model.requests[0].tool_names
    [line] = exported(evaluate.folder, "--reasoning")
    assert line["messages"][1]["reasoning_content"] == "I see it."


def test_nothing_to_export_is_an_error_that_says_where_to_look(solved_run, tmp_path):
    with pytest.raises(InputError, match="2 in test, 4 in train"):
        command("export", solved_run, "--split", "validation", "--output", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["export", "report"])
def test_the_log_is_never_overwritten(solved_run, name):
    with pytest.raises(InputError, match="own log"):
        command(name, solved_run, "--output", solved_run / "run.jsonl")


@pytest.mark.parametrize("name", ["export", "report"])
def test_a_missing_run(tmp_path, name):
    with pytest.raises(InputError, match=r"run\.jsonl: No such file"):
        command(name, tmp_path)
