"""The server's page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")]
PATIENCE = 60_000  # the first heat map loads TensorFlow


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(server) or faults.append(request.url))
    page.goto(server)
    yield page
    page.close()
    assert not faults


def test_typing_shows_the_translation_its_alternatives_and_attention(page, translator, sources):
    (found,) = translator.translate_n_best(sources[:1], 4)
    page.get_by_label("English").fill(sources[0])
    expect(page.locator("#translation")).to_have_text(found[0].text)
    expect(page.locator("#alternatives bdi")).to_have_text([each.text for each in found])
    assert list(map(float, page.locator(".score").all_inner_texts())) == pytest.approx(
        [e.score for e in found], abs=0.01
    )
    page.locator("#alternatives button").nth(1).click()
    expect(page.locator("#translation")).to_have_text(found[1].text)
    rows = len(translator.tokenizer.encode(found[1].text)) + 1
    expect(page.locator("th[scope=row]")).to_have_count(rows, timeout=PATIENCE)
    shares = (
        page.locator("#attention tr").nth(1).locator("td").evaluate_all("cells => cells.map(c => parseInt(c.title))")
    )
    assert sum(shares) == pytest.approx(100, abs=len(shares))
    page.fill("#text", "")
    expect(page.locator("#attention")).to_be_hidden()


def test_markup_stays_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    markup = f'<img src="{"x" * 45}"><i id="made">'
    page.fill("#text", f"The cat {markup} sleeps.")
    expect(page.locator("#translation")).to_contain_text('<i id="made">')
    expect(page.locator("th[scope=row]").first).to_be_visible(timeout=PATIENCE)
    assert page.locator("img, #made").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_failure_is_shown_in_place_of_the_old_translation(page, sources):
    page.fill("#text", sources[0])
    expect(page.locator("#translation")).not_to_be_empty()
    page.route("**/*:predict", lambda route: route.abort())
    page.fill("#text", sources[1])
    expect(page.get_by_role("alert")).to_have_text("The server does not answer.")
    expect(page.locator("#translation")).to_be_empty()
