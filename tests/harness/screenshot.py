"""Make docs/images/report.png: `python -m tests.harness.screenshot NEW_FOLDER`.

It runs `eval` for two scripted policies, which are not models. Each replays the reference
solution, and slips at random, the more often the higher the level. The picture shows a solution,
so the tasks are from the train split.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from qgdiscovery.authoring.generation import reference
from qgdiscovery.registry import Registry
from tests.harness.scripted import Say, call, scripted_model, solution
from tests.support import ROOT

CATALOGS = ("generated", "search")
TASKS = 125
SLIPS = {"scripted-careful": 0.09, "scripted-hasty": 0.2}


def policy(solutions, slip):
    rng = Random(0)

    def reply(request):
        task, replies = next(
            pair for pair in solutions if pair[0].parameters_text in request.prompt
        )
        done = sum(text.startswith(("[accepted]", "[ok]")) for _, text in request.results)
        right = replies[min(done, len(replies) - 1)]
        if done or task.workflow == "staged":
            chance = slip * task.level * (done < len(replies) - 1)
        else:
            chance = 2 * slip * task.level
        if rng.random() >= chance:
            return right
        [(tool, arguments)] = right.calls
        wrong = call(tool, json.dumps(arguments).replace('"1"', '"2"', 1))
        return rng.choice([wrong, wrong, call("submit_certificate"), Say(cut_off=True)])

    return reply


def qgdiscovery(*arguments):
    subprocess.run([sys.executable, "-m", "qgdiscovery", *arguments], check=True)


def main(folder):
    tasks = [task for task in Registry().splits["train"] if task.catalog in CATALOGS][:TASKS]
    solutions = [(task, solution(task, reference(task))) for task in tasks]
    for name, slip in SLIPS.items():
        with scripted_model(policy(solutions, slip)) as model:
            where = ["--local", "--workspace-mode=disabled", "--model-url", model.url]
            size = ["--samples=4", "--max-steps=5", *(task.id for task in tasks)]
            qgdiscovery("eval", *where, *size, "--model", name, "--output", folder / name)
    qgdiscovery("report", *(folder / name for name in SLIPS), "--output", folder / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 600})
        page.goto((folder / "report.html").as_uri())
        page.select_option("[name=family]", "graph_realization")
        page.select_option("[name=level]", "2")
        page.locator("#list li[data-result=solved]:visible button").first.click()
        page.screenshot(path=ROOT / "docs" / "images" / "report.png", full_page=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
