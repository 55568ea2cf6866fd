"""Draw Figure 1, the example mappings."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.lensen.figures import mappings_figure
    from featforge.reporting.outputs import MAPPINGS
    from featforge.reporting.style import Style, save

    style = Style(**call.settings["figures"])
    save(mappings_figure(style), call.results / MAPPINGS, style)


run_drawing(main)
