"""Draw the figures that span the run."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import draw_overview
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    draw_overview(Results.load(call.results), call.results, Style(**call.settings["figures"]))


run_drawing(main)
