"""Real Chromium, for the tests of pages. `SCREENSHOTS=FOLDER` keeps pictures of them."""

import os
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from support import need

TIMEOUT_MS = 120_000
"""A page may be waiting for its server to compile or to learn, on a busy machine. Only a failure waits this long."""
DISABLED_FEATURES = (
    # The browser's own toolbar, which costs more in each new window than a page of ours does.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    # This list takes the place of Playwright's, so it repeats what that keeps steady and off the network.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SkipListAccountsWithoutGaiaCookies,ThirdPartyStoragePartitioning"
)
ARGUMENTS = ["--disable-background-networking", "--disable-component-update", f"--disable-features={DISABLED_FEATURES}"]
LAPTOP = {"viewport": {"width": 1366, "height": 850}}
PHONE = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark", "has_touch": True}
FIND_FLAWS = """() => {
  const flaws = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement: node } = texts.currentNode;
    const { a, b } = node.getScreenCTM?.() ?? { a: 1, b: 0 };
    const size = parseFloat(getComputedStyle(node).fontSize) * Math.hypot(a, b);
    if (data.trim() && node.checkVisibility() && !node.matches("title") && size < 11) flaws.push(`${data}: ${size}px`);
  }
  for (const node of document.querySelectorAll("#prompt, .option, .card.playable, #own .card, .supply .card")) {
    const { x, y, width, height, bottom } = node.getBoundingClientRect();
    const isSeen = bottom <= innerHeight && node.contains(document.elementFromPoint(x + width / 2, y + 0.6 * height));
    if (width && !isSeen) flaws.push(`${node.ariaLabel ?? node.textContent} is out of view`);
  }
  return flaws;
}"""

expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def chromium():
    need(program := shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=ARGUMENTS)) as browser,
    ):
        yield browser


@contextmanager
def visiting(browser, url):
    """Yield a function that opens a page as someone new. No page may raise an error, or call another host."""
    contexts, faults = [], []

    def visit(path, phone=False):
        contexts.append(browser.new_context(base_url=url, reduced_motion="reduce", **(PHONE if phone else LAPTOP)))
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((url, "data:")) or faults.append(request.url))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == [], faults


def check_layout(page, name, whole=False):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page is wider than the window"
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=whole)


def check_table(page, name):
    """Check that no text is under 11 px, and that the hand, the supply, the question and each option are in view."""
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    check_layout(page, name)
    assert (flaws := page.evaluate(FIND_FLAWS)) == [], flaws


def check_accessibility(page):
    """Check that axe finds nothing serious. It may not fetch the styles, which the page's policy would refuse."""
    violations = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    serious = [one for one in violations if one["impact"] in ("serious", "critical")]
    assert not serious, [(node["html"], node["failureSummary"]) for one in serious for node in one["nodes"]]
