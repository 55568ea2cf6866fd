"""Write the tables and the report from the stored scores, whatever the config now says."""

from featforge.experiment.merging import merge
from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea.section import write_tables as write_combined_tables
    from featforge.papers.report import write_report, write_tables
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    merge(call.results)
    results = Results.load(call.results)
    write_tables(results, call.results)
    write_combined_tables(call.results)
    write_report(results, call.results, Style(**call.settings["figures"]))


run_drawing(main)
