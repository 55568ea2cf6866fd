"""Write the run's tables."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results

    run_report(Results.load(call.results)).write_tables(call.results)


run_drawing(main)
