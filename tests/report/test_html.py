"""The HTML report, in a real browser."""

import json
import re

import pytest

from report.targets import SAMPLES, hostile
from support import linkclash, needs, run, scan

# Uses the page as a person would, and leaves what it saw for the test to read.
PROBE = """<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const look = () => ({
  title: document.title, findings: texts(".finding > summary"), orders: texts(".order"), packages: texts(".node title"),
  clashes: texts("path.clash"), libraries: texts(".library b"), scripts: document.scripts.length,
  background: getComputedStyle(document.body).backgroundColor,
});
const seen = { start: look() };
[...document.querySelectorAll(".node")].find((node) => node.firstChild.textContent === "indexer")
  ?.dispatchEvent(new Event("click"));
seen.clicked = look();
document.getElementById("search").value = "no such text";
document.getElementById("search").dispatchEvent(new Event("input", { bubbles: true }));
document.getElementById("theme").click();
seen.searched = look();
document.body.textContent = "seen:" + [...new TextEncoder().encode(JSON.stringify(seen))].join();
</script>"""


def browse(target, folder):
    browser = needs("chromium", "chromium-browser", "google-chrome")
    page = folder / "report.html"
    page.write_text(linkclash("scan", target, "--format", "html").stdout + PROBE)
    # The sandbox needs privileges that containers lack. The page is local, so the browser is kept off the network.
    offline = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder / 'profile'}", *offline]
    result = run(browser, *flags, "--dump-dom", page.as_uri())
    seen = re.search(r"seen:([\d,]+)", result.stdout)
    assert seen, result
    return json.loads(bytes(map(int, seen[1].split(","))))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return browse(SAMPLES, tmp_path_factory.mktemp("html"))


def test_the_page_shows_findings_orders_graph_and_libraries(seen):
    report, start = scan(SAMPLES), seen["start"]
    assert start["findings"] == [f"{one['severity']}[{one['rule']}]{one['message']}" for one in report.problems]
    assert any("safeimport routerimport planner" in order for order in start["orders"])
    assert any("clashesimport plannerimport router" in order for order in start["orders"])
    assert {"planner", "router", "indexer", "store"} <= set(start["packages"])
    assert report.one("double-initialization")["message"] in start["clashes"]
    assert set(start["libraries"]) == {component["name"] for component in report.json["components"]}


def test_the_filters_and_the_theme_work(seen):
    assert 0 < len(seen["clicked"]["findings"]) < len(seen["start"]["findings"])
    assert all("indexer" in finding for finding in seen["clicked"]["findings"])
    assert seen["searched"]["findings"] == seen["searched"]["libraries"] == []
    assert seen["searched"]["background"] != seen["start"]["background"]


def test_names_stay_text(tmp_path):
    start = browse(hostile(tmp_path), tmp_path)["start"]
    assert start["title"] == "linkclash report"
    assert start["scripts"] == 3  # The data, the page's own, and the probe.
    assert "<script>document.title" in start["findings"][0]


def test_the_page_refers_to_nothing_outside_itself():
    page = linkclash("scan", SAMPLES, "--format", "html").stdout
    assert re.findall(r'\b(?:src|href)="([^"]*)"', page) == ["data:,"]
    assert "default-src 'none'" in page
