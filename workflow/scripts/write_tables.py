"""Write the run's tables."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.report import write_tables
    from featforge.reporting.results import Results

    write_tables(Results.load(call.results), call.results)


run_drawing(main)
