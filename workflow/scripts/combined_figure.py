"""Draw the heat map of worths from the stored results."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea.section import draw_worths
    from featforge.reporting.style import Style

    draw_worths(call.results, Style(**call.settings["figures"]))


run_drawing(main)
