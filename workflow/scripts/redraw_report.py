"""Write the tables and the report from the stored scores, whatever the config now says."""

from featforge.experiment.merging import merge
from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea.section import write_tables
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    merge(call.results)
    report = run_report(Results.load(call.results))
    report.write_tables(call.results)
    write_tables(call.results)
    report.write_page(call.results, Style(**call.settings["figures"]))


run_drawing(main)
