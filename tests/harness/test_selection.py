import pytest

from qgdiscovery.errors import InputError
from qgdiscovery.harness.records import TaskInfo
from qgdiscovery.harness.selection import Selection
from tests.harness.conftest import command

TASKS = [
    TaskInfo("alpha_1", "alpha", "search", "search", 1, "train"),
    TaskInfo("alpha_2", "alpha", "search", "search", 2, "test"),
    TaskInfo("beta_1", "beta", "studies", "staged", 1, "test"),
    TaskInfo("beta_2", "beta", "generated", "staged", 2, "validation"),
]


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        (Selection(), "alpha_2 beta_1"),
        (Selection(ids=["beta_2", "alpha_1", "alpha_1"]), "alpha_1 beta_2"),
        (Selection(families=["alpha"]), "alpha_2"),
        (Selection(splits=["train", "test"], levels=["1"]), "alpha_1 beta_1"),
        (Selection(catalogs=["studies", "generated"]), "beta_1"),
        (Selection(splits=["train", "test"], limit=2), "alpha_1 alpha_2"),
    ],
)
def test_filters(selection, ids):
    assert [task.id for task in selection.apply(TASKS)] == ids.split()


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        (Selection(ids=["alpha_1", "btea_1"]), "whose id is 'btea_1'; try beta_1"),
        (Selection(ids=[""]), "whose id is ''"),
        (Selection(splits=["dev"]), "try test, train, validation"),
        (Selection(catalogs=["generated"]), "in the default split, test"),
    ],
)
def test_a_choice_of_nothing_is_an_error(selection, cause):
    with pytest.raises(InputError, match=cause):
        selection.apply(TASKS)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--local"], "not both"),
        (["--pack", "mine.json"], "--pack needs --local"),
        (["--workspace-mode", "docker"], "needs --local"),
        (["--temperature", "inf"], "finite"),
    ],
)
def test_options_that_do_not_go_together(deaf_url, options, cause):
    with pytest.raises(InputError, match=cause):
        command("eval", "--model-url", deaf_url, "--base-url", deaf_url, *options)
