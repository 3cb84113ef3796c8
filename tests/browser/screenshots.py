"""Writes the pictures in docs/images, from the demo."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.demo import running_demo
from tests.browser.driving import PHONE, TRAIN_A, WIDE, chromium, follow, new_context, visit

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def main():
    with TemporaryDirectory() as folder, running_demo(Path(folder)) as url, chromium() as browser:
        page = new_context(browser, url).new_page()

        def save(name, address, viewport=WIDE, theme="light"):
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=theme)
            visit(page, address)
            page.screenshot(path=IMAGES / f"{name}.png")

        save("overview", "/", WIDE | {"height": 1176})
        save("phone", "/", PHONE, "dark")
        follow(page, "Update train-a")
        save("operation", page.url)
        save("cluster", TRAIN_A, WIDE | {"height": 1080}, "dark")
        save("backups", "/backups")


if __name__ == "__main__":
    main()
