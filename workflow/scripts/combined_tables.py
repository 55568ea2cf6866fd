"""Write the second paper's tables from the stored results."""

from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea.section import write_tables

    write_tables(call.results)


run_drawing(main)
