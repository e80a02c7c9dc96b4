"""The report as a page, in a real browser, and as a command."""

import json
from pathlib import Path

import planted
import pytest
from browsing import chromium
from commanding import command

import playbench

NASTY = "<script>document.title='hacked'</script>"
GAME = """
class Nasty(Game):
    workbook = "cards.csv"
    motto: str = param("</footer><img src=x>")

    def prepare(self, book):
        self.cards = book.records("Cards")

    def is_over(self):
        return self.round == 4

    def play_round(self):
        for player in self.players:
            player.score += player.choose("<b>card", self.cards).points + self.chance.roll(6)

    def ending(self):
        return self.cards[0].name
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as one:
        yield one


def visit(browser, file, width):
    page, requests, complaints = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(Path(file).resolve().as_uri())
    assert (len(requests), complaints) == (1, [])
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("script, img, footer ~ *").count() == 0
    return page


def test_the_page_stands_alone_fits_a_phone_and_keeps_names_as_text(browser, write):
    write(f"Name,Cost,Points\n{NASTY},1,4\nBow,2,1\n{'Long' * 30},3,1", "cards.csv")
    done = command(
        "report", write(GAME), "--games", 300, "--minutes", 0.04, "--compile", "never", "--json", "--out", "r.html"
    )
    found = json.loads(done.stdout)
    assert done.returncode == 0
    assert done.stderr.index("[1/9] Is a seat") < done.stderr.index("  Problem: “<script>") < done.stderr.index("[9/9]")
    for width in (1200, 360):
        page = visit(browser, "r.html", width)
        assert page.title() == "game: balance report"
        assert f"“{NASTY}”, in the decision “<b>card”, is too strong" in page.locator(".verdicts li").first.inner_text()
        assert page.locator(".verdicts li").count() == len(found["findings"])
        assert page.locator(".chart svg").first.bounding_box()["width"] > 300
    for finding in found["findings"]:
        assert all(part in page.locator(".verdicts").inner_text() for part in finding["verdict"].split("\n"))
        assert finding["bots"]
        assert finding["games"]


def test_texts_in_charts_stay_text(browser, write):
    playbench.report(planted.Curious, only="edges", games=20, workers=1, quiet=True).save("r.html")
    page = visit(browser, "r.html", 360)
    assert "<i>$edge" in page.locator(".chart svg").text_content()
    assert page.locator(".legend").inner_text() == "<b>$x$"


@pytest.mark.parametrize(
    "words",
    [
        "tournament pig --bots hold:10,hold:20,random --games 40",
        "compare pig --b goal=20 --games 40",
        "tune pig --vary goal=10..40 --target rounds=6 --games 20",
    ],
)
def test_the_other_commands_have_pages_too(words, browser, write):
    done = command(*words.split(), "--out", "r.html", "--compile", "never")
    assert done.returncode == 0, done.stderr
    assert visit(browser, "r.html", 360).locator(".verdicts h2").inner_text().split(" ", 1)[1] in done.stdout


def test_rules_that_always_crash_get_a_report_that_says_so(write):
    done = command(
        "report",
        write("""
        class Broken(Game):
            def is_over(self):
                return self.gold
    """),
        "--games",
        20,
    )
    assert done.returncode == 1
    assert "game.py, line 4" in " ".join(done.stdout.split())
    assert Path("game-report.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out nowhere/r.html", "there is no folder nowhere"),
        ("--out r.pdf", "ends in .html or .json"),
        ("--only seets", "Did you mean 'seats'"),
        ("--minutes 0", "--minutes must be more than 0"),
        ("--tolerance 5", "--tolerance is a share"),
        ("--factions rsk --games 20 --bots hold", "Did you mean 'risk'"),
    ],
)
def test_refusals(options, message, write):
    done = command("report", "pig", *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
