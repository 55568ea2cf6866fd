"""Draw the figures that span the run."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    report = run_report(Results.load(call.results))
    report.draw(call.results, Style(**call.settings["figures"]), report.overview())


run_drawing(main)
