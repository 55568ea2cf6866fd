"""Write report.html."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    style = Style(**call.settings["figures"])
    run_report(Results.load(call.results)).write_page(call.results, style, drawn=True)


run_drawing(main)
