"""The report in Chromium, at desk and phone width."""

import shutil

import pytest

import sentivote
from tests.scripted import label, planted

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<script>document.title = 'ran'</script><img src=x> {{ 7 * 7 }} $x^$ " + "wide" * 40


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_it_opens_offline_fits_the_screen_and_shows_markup_as_text(scripted, tmp_path):
    from playwright.sync_api import sync_playwright

    reviews = planted(120).assign(product=[MARKUP, "台灯", "مصباح"] * 40)
    reviews["text"] = MARKUP + " " + reviews["text"]
    panel = "free:<b>台灯$x^$,free:" + "a-long-name-" * 6
    label(reviews[:60], panel, consensus="majority")
    label(reviews, panel, consensus="majority", keep="product")
    report = tmp_path / "report.html"
    sentivote.report(out=report, by="product", gold=reviews[["id"]].assign(gold=reviews["truth"]))

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(offline=True)
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(report.as_uri())

        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
        assert complaints == []
        assert page.locator("script, article img, .name img").count() == 0
        assert page.locator("blockquote").first.inner_text().startswith(MARKUP)
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 0).length") == 10
        for width in (1280, 768, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.get_by_role("link", name="Gold").click()
        assert 0 <= page.get_by_role("heading", name="Against your gold labels").bounding_box()["y"] < 100
        browser.close()
