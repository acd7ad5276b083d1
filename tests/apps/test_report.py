"""report.html, read as a browser would."""

import base64
import json
import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest
from jobs import FOR_EVER, Case
from programs import BUILD, HEATER, INPUTS, only_message


class Page(HTMLParser):
    """Fails on a tag that is not closed in order."""

    EMPTY = ("meta", "img")

    def __init__(self, folder):
        super().__init__()
        self.tree, self.open = TreeBuilder(), []
        self.source = (folder / "report.html").read_text()
        self.feed(self.source.strip())
        self.root = self.tree.close()
        self.sections = {each.find("h2").text: each for each in self.root.iter("section")}
        self.outcome = self.root.find(".//h1/span").text

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        self.open.append(tag)
        if tag in self.EMPTY:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.tree.end(tag)

    def handle_data(self, data):
        if self.open:
            self.tree.data(data)

    def results(self):
        """By the heading of the table, the row and the column."""
        cells = {}
        for table in self.sections["Results"].iter("table"):
            (group, *headings), *rows = (
                [text_of(each) for each in row] for row in table.iter("tr")
            )
            for name, *values in rows:
                cells |= {(group, name, a): b for a, b in zip(headings, values, strict=False)}
        return cells

    def curves(self, section, title):
        """Each as pieces of (x, y), in the units of the axes' labels."""
        figures = self.sections[section].iter("figure")
        (figure,) = (each for each in figures if text_of(each.find("figcaption")) == title)

        def scale(axis):
            labels = figure.findall(f".//text[@class='{axis}']")
            pixels, values = np.array([[each.get(axis), each.text] for each in labels], float).T
            return np.poly1d(np.polyfit(pixels, values, 1))

        def piece(text):
            x, y = np.array(re.findall(r"([\d.]+) ([\d.]+)", text), float).T
            return scale("x")(x), scale("y")(y)

        paths = figure.findall(".//path[@class='curve']")
        return [[piece(text) for text in path.get("d").split("M")[1:]] for path in paths]


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


def test_it_has_the_numbers_and_pictures_of_the_run(tmp_path):
    steps = ["time={end: 120, steps: 30, scheme: implicit}", "output.history_steps=1"]
    case = Case("cartwright-heat", HEATER, *steps, "output.every_steps=3")
    result = case.attempt(tmp_path, ranks=2, env={"CARTWRIGHT_NODES": "2x1"})
    summary, page = json.loads((tmp_path / "summary.json").read_text()), Page(tmp_path)
    assert (page.outcome, "Warnings" in page.sections) == ("finished", False)
    for face, entry in summary["faces"].items():
        assert page.results()["faces", face, "heat_flow W"] == f"{entry['heat_flow']:.6g}"
    for line in result.stdout.partition("\ndone")[0].splitlines():
        assert " ".join(line.split()) in text_of(page.sections["Plan"])

    history = np.genfromtxt(tmp_path / "history.csv", delimiter=",", names=True, deletechars="")
    [[curve]] = page.curves("History", "probes: temperature")
    np.testing.assert_allclose(
        curve, [history["time"], history["probes.middle.temperature"]], atol=0.03
    )
    line = np.loadtxt(tmp_path / "line_along_lugs.csv", delimiter=",", skiprows=1)
    [[curve]] = page.curves("Lines", "along_lugs: temperature")
    np.testing.assert_allclose(curve, [1000 * line[:, 0], line[:, -1]], atol=0.01)

    images = {each.get("alt"): each.get("src") for each in page.root.iter("img")}
    assert len(images) == 7
    assert {"fields_00000000.png", "fields_00000030.png"} < set(images)
    for name, source in images.items():
        assert (
            base64.b64decode(source.removeprefix("data:image/png;base64,"))
            == (tmp_path / name).read_bytes()
        )
    assert re.search(r"setup: .* solve: .* output: ", text_of(page.sections["Where the time went"]))
    assert len({each.get("fill") for each in page.sections["Placement"].iter("rect")}) == 2


def test_names_stay_text_and_nothing_is_loaded(duct, tmp_path):
    name = "</title><script>alert('&amp;')</script><a href=\"x\">ü"
    file = tmp_path / "<a href=x>&lt;.yaml"
    file.write_text(
        duct.read_text().replace("wake", json.dumps(name)).replace("ball", json.dumps(name))
    )
    line = 'lines={"&lt\'": {from: [0, 0.1, 2.5], to: [1, 0.1, 2.5]}}'
    buried = "probes.<a>=[0.85, 0.7, 2.05]"
    Case("cartwright-lbm", file, line, buried).run(
        tmp_path / "run", "--quiet", "output.picture=true"
    )
    page = Page(tmp_path / "run")
    assert page.root.find("head/title").text == file.stem
    assert {("probes", name, "pressure Pa"), ("obstacles", name, "force.x N")} < set(page.results())
    assert f"{name}.x" in text_of(page.sections["History"])
    assert "&lt': pressure" in text_of(page.sections["Lines"])
    assert "the probe '<a>' lies inside" in text_of(page.sections["Warnings"])
    assert f"--set {buried}" in text_of(page.sections["Plan"])
    for element in page.root.iter():
        assert element.tag not in ("script", "a", "link", "iframe", "object")
        assert element.get("src", "data:").startswith("data:")
        assert not [key for key in element.attrib if key.startswith("on") or "href" in key]
    assert not re.search(r"://|url\(|@import", page.source)


def test_a_long_history_keeps_its_peaks_and_gaps_across_a_restart(tmp_path):
    (tmp_path / "a.yaml").write_text("domain: {size: 1, cells: 1}\nslip: odd\ncheckpoint: {}")
    case = Case(BUILD / "tests/bin/slips", tmp_path / "a.yaml", "output.history_steps=1")
    case.run(tmp_path / "run", "time.steps=15000")
    case.run(tmp_path / "run", "time.steps=40000", "--restart")
    page = Page(tmp_path / "run")
    assert len(page.source) < 100_000
    [(times, spike)], [before, after] = page.curves("History", "odd: <i> (<u>)")
    assert (times[spike.argmax()], times[-1]) == pytest.approx((12_345, 40_000), abs=10)
    assert (spike.max(), spike.min()) == pytest.approx((1, 0), abs=0.01)
    assert (before[0][-1], after[0][0]) == pytest.approx((100, 10_000), abs=200)
    assert page.results()["odd", "none", "huge"] == "no value"
    assert not re.search(r"nan|inf", " ".join(re.findall("<svg.*?</svg>", page.source)))


def test_a_steady_solve_shows_its_residual(tmp_path):
    summary = Case("cartwright-heat", INPUTS / "nafems_t4.yaml").run(tmp_path)
    (figure,) = Page(tmp_path).sections["History"].iter("figure")
    assert text_of(figure.find("figcaption")) == "residual"
    assert figure.find(".//path[@class='curve']").get("d").count("L") + 1 == summary["iterations"]


def test_a_stopped_run_says_so_until_it_is_finished(case, tmp_path):
    steps = case.run(tmp_path / "run", FOR_EVER, "--max-minutes=1e-6")["steps"]
    page = Page(tmp_path / "run")
    assert page.outcome == "unfinished"
    assert "--max-minutes stopped the run" in text_of(page.sections["Warnings"])
    assert page.results()
    case.run(tmp_path / "run", "--restart", f"time.steps={steps + 5}")
    assert Page(tmp_path / "run").outcome == "finished"
    assert not list(tmp_path.glob("run/*.kept*"))


def test_a_warning_about_the_results_gets_in(duct, tmp_path):
    result = Case("cartwright-lbm", duct, "time.steady=1e-9").attempt(tmp_path, ranks=2)
    warnings = re.findall("^warning: (.*)", result.stderr, re.MULTILINE)
    assert "steady" in warnings[-1]
    assert [each.text for each in Page(tmp_path).sections["Warnings"].iter("p")] == warnings


def test_a_failed_run_has_its_message_and_its_history(tmp_path):
    unstable = Case("cartwright-lbm", INPUTS / "cylinder.yaml", "fluid.viscosity=1e-6")
    result = unstable.attempt(tmp_path, "time.steady=null", "lattice.collision=trt", ranks=2)
    page = Page(tmp_path)
    assert (result.returncode, page.outcome) == (1, "failed")
    assert only_message(result).endswith(page.root.find(".//main/p").text)
    assert "Results" not in page.sections
    assert "kinetic_energy" in text_of(page.sections["History"])
