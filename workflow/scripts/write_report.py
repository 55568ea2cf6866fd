"""Write report.html."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import write_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    style = Style(**call.settings["figures"])
    write_report(Results.load(call.results), call.results, style, drawn=True)


run_drawing(main)
