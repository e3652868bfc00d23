"""Takes the docs' screenshot of TensorBoard, with Chromium: python -m experiments.tensorboard_figure RUN [PICTURE]."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from agents.watch import launch

_PICTURE = Path(__file__).parent.parent / "docs/images/tensorboard.png"


def main(folder: str, picture: str | Path = _PICTURE) -> None:
    address = launch(Path(folder), port=0)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 700}, locale="en", reduced_motion="reduce")
        page.wait_for_timeout(5_000)  # TensorBoard reads the files in the background.
        page.goto(address)
        page.wait_for_selector("scalar-card-data-table", timeout=120_000)
        page.wait_for_timeout(5_000)  # It gives no sign that its charts are drawn.
        for card in page.locator("scalar-card").all():
            card.locator(".expand-button").click()  # So that the legend names every line.
        page.mouse.move(0, 0)
        page.wait_for_timeout(1_000)
        page.screenshot(path=picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
