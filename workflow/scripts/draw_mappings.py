"""Draw Figure 1, the example mappings."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import draw_mappings
    from featforge.reporting.style import Style

    draw_mappings(call.results, Style(**call.settings["figures"]))


run_drawing(main)
