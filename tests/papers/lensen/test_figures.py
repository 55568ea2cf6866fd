import filecmp

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from PIL import Image
from twins.tidy import fail, make_results, make_run

from featforge.papers.lensen.figures import RED, dataset_figure, mappings_figure
from featforge.papers.report import run_report
from featforge.reporting import outputs
from featforge.reporting.results import Results
from featforge.reporting.style import Style, lay_out, looks, save

EVERY_VARIANT = (
    *("original", "gpmvrfc", "gprfc", "trimmed"),
    *("linear", "noise", "stealth", "adversarial"),
)


def dataset_figures(results, name, style):
    dataset = results.datasets[name]
    return dataset_figure(dataset, style), dataset_figure(dataset, style, supplement=True)


def titles(figure):
    return [axes.get_title("left") for axes in figure.axes]


def words(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.texts)


@pytest.fixture(scope="module")
def paper():
    results = make_results()
    return results, *dataset_figures(results, "wine", Style())


def test_the_papers_panels_in_the_papers_order(paper):
    _, main, supplement = paper
    assert titles(main) == [
        *("(a) Information gain, KNN", "(b) Decision tree", "(c) SFFS"),
        *("(d) SFBS", "(e) l1SVC", "(f) JMI"),
    ]
    assert titles(supplement)[:4] == [
        *(
            "(a) Information gain, naive Bayes",
            "(b) Information gain, decision tree",
            "(c) SFS",
            "(d) SBS",
        )
    ]
    assert "Wine: 6 seeds" in words(main)
    assert "budget" not in words(main)
    assert "except that Decision tree is scored by its own predictions" in words(main)


def test_a_point_is_a_seeds_score_and_a_curve_a_seeds_ranking(paper):
    results, main, _ = paper
    scores = results["scores"].query("selector == 'sffs' and variant == 'gprfc'")
    (points,) = (line for line in main.axes[2].lines if line.get_marker() == "s")
    assert points.get_xdata() == pytest.approx(scores["n_selected"].to_numpy(), abs=0.25)
    assert points.get_ydata() == pytest.approx(scores["accuracy"].to_numpy(), abs=0.002)

    curves = results["curves"].query("classifier == 'knn'")
    (red,) = (line for line in main.axes[0].lines if line.get_color() == RED)
    original = curves.query("variant == 'original'")["accuracy"].to_numpy().reshape(6, 13)
    assert red.get_ydata() == pytest.approx(original.mean(axis=0))
    faint = np.array(main.axes[0].collections[0].get_segments())
    assert faint[..., 1].ravel() == pytest.approx(curves.query("variant == 'gpmvrfc'")["accuracy"])


def test_controls_are_explained_in_the_supplement_and_stay_out_of_the_papers_figure():
    variants = ("original", "gpmvrfc", "gprfc", "trimmed")
    results = make_results(variants=variants, selectors=("tree",), seeds=2)
    main, supplement = dataset_figures(results, "wine", Style())
    colours = [look.colour for look in looks(list(variants)).values()]
    assert [line.get_markerfacecolor() for line in main.axes[0].lines] == colours[:3]
    assert [line.get_markerfacecolor() for line in supplement.axes[0].lines] == colours
    assert "Trimmed" not in " ".join(text.get_text() for text in main.findobj(Text))
    assert "Trimmed: The original without" in words(supplement)


def test_a_figure_owns_up_to_limits_on_groups_and_columns():
    run, frames = make_run(selectors=("tree",), seeds=3)
    run["datasets"]["wine"]["settings"] |= {"gp": {"max_groups": 1}, "max_features": 9}
    text = words(next(iter(dataset_figures(Results(run, **frames), "wine", Style()))))
    assert "at most 1 group evolved, rankings and forward searches stopped at 9 columns" in text


def test_a_figure_owns_up_to_a_small_budget_and_to_gaps():
    run, frames = make_run(
        selectors=("tree", "sffs", "jmi"), seeds=3, population_size=64, repeats=2, skipped=["sfbs"]
    )
    fail(frames, "selector == 'jmi'", "timeout")
    fail(frames, "selector == 'sffs' and seed == 0")
    main, supplement = dataset_figures(Results(run, **frames), "wine", Style())
    for text in map(words, (main, supplement)):
        assert "Below the paper's budget: population 64 of 1,024, 2 of 30 repeats." in text
        assert "Skipped: SFBS." in text
        assert "SFFS raised an error in 3 of 9 runs; JMI timed out in 9 of 9 runs" in text
    assert titles(main)[1] == "(b) SFFS (2 seeds)"
    assert main.axes[2].texts[0].get_text() == "Skipped"
    assert main.axes[3].texts[0].get_text().startswith("Failed")


@pytest.mark.parametrize("style", [Style(), Style(width=5, font_size=7), Style(font_size=10)])
def test_users_selectors_get_panels_and_all_text_stays_on_the_page(style):
    names = (r"$\nonsense{$", "a very long name " * 6)
    results = make_results(("my $data$",), EVERY_VARIANT, ("sfs", *names), seeds=1)
    main, supplement = dataset_figures(results, "my $data$", style)
    assert titles(main)[0] == f"(a) {names[0]}"
    assert len(main.axes) == 3
    for figure in (main, supplement):
        lay_out(figure, style)
        with style.applied():
            box = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
        assert figure.bbox_inches.padded(0.02).count_contains(box.corners()) == 4


def test_every_variant_has_its_own_colour_and_marker():
    found = looks([*EVERY_VARIANT, "mine"]).values()
    assert len({look.colour for look in found}) == len({look.marker for look in found}) == 9
    assert looks(["gprfc"])["gprfc"] == looks(list(EVERY_VARIANT))["gprfc"]


def test_the_promised_files_with_the_same_bytes_whatever_the_time_or_rc(tmp_path, monkeypatch):
    results = make_results(("v1.2",), ("original",), ("sfs",), seeds=2)
    style = Style(width=4, formats=["png", "pdf", "svg"], dpi=50)
    written = []
    for clock, colour in (("0", "white"), ("1000000000", "red")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        folder = tmp_path / clock
        with matplotlib.rc_context({"axes.facecolor": colour}):
            run_report(results).draw(
                folder, style, [*outputs.dataset_stems("v1.2"), outputs.MAPPINGS]
            )
        written.append(
            {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
        )
    promised = outputs.files([*outputs.dataset_stems("v1.2"), outputs.MAPPINGS], style.formats)
    assert sorted(written[0]) == sorted(promised)
    assert written[0] == written[1]
    assert b"Type3" not in written[0]["figures/v1.2.pdf"]
    assert Image.open(tmp_path / "0/figures/v1.2.png").width == 200


def test_the_last_bits_of_the_layout_do_not_reach_the_file(tmp_path, monkeypatch):
    results = make_results(("d",), ("original", "gpmvrfc"), ("sfs",), seeds=2)
    solve = ConstrainedLayoutEngine.execute

    def solve_with_error(engine, figure):
        solve(engine, figure)
        for axes in figure.axes:
            axes.set_position(axes.get_position(original=True).translated(1e-12, 1e-12))
        for part in figure.findobj(SubFigure):
            part.bbox_relative.set_points(part.bbox_relative.get_points() + 1e-12)
            for text in part.texts:
                text.set_y(text.get_position()[1] + 1e-12)

    style = Style(formats=["pdf"])
    save(dataset_figure(results.datasets["d"], style), tmp_path / "first", style)
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", solve_with_error)
    save(dataset_figure(results.datasets["d"], style), tmp_path / "second", style)
    assert filecmp.cmp(tmp_path / "first.pdf", tmp_path / "second.pdf", shallow=False)


def test_figure_1_shows_what_the_paper_says_of_it():
    values, gradients = mappings_figure(Style()).axes
    _, _, sine, _, piecewise = (line.get_ydata() for line in values.lines)
    assert piecewise[:190] == pytest.approx(sine[:190])
    low, high, _, polynomial, piecewise = (line.get_ydata() for line in gradients.lines)
    assert low == pytest.approx(high)
    assert piecewise[210:] == pytest.approx(polynomial[210:])
