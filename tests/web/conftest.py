import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def launch_url(module_daemon):
    """What `rawiki ui` prints: the page's address, with its token."""
    command = [sys.executable, "-m", "rawiki", "ui", "--no-open"]
    errors = module_daemon.folder / "ui.log"
    with errors.open("w") as stderr:
        options = {"env": module_daemon.env, "stdout": subprocess.PIPE, "stderr": stderr}
        with subprocess.Popen(command, text=True, **options) as process:
            yield process.stdout.readline().strip()
            process.terminate()
    assert "Traceback" not in errors.read_text()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = (
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        if not (program := next(filter(None, map(shutil.which, names)), None)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        with playwright.chromium.launch(executable_path=program).new_context(
            locale="en"
        ) as context:
            yield context


@pytest.fixture
def page(browser, launch_url):
    """A tab that has opened the launch URL. `visit` returns once the view is live."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def visit(base, view):
        page.goto(f"{launch_url.partition('/?')[0]}/b/{base.id}/{view}")
        page.wait_for_selector("body[data-connected]")

    page.visit = visit
    page.goto(launch_url)
    yield page
    page.close()
    browser.clear_cookies()
    assert errors == []
