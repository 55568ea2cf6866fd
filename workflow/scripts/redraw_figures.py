"""Draw every figure from the stored scores, whatever else the config now says."""

from featforge.experiment.merging import merge
from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea.section import draw_worths, write_tables
    from featforge.papers.report import run_report
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    folder, style = call.results, Style(**call.settings["figures"])
    if (folder / "store").is_dir() or not (folder / "combined").is_dir():
        merge(folder)
        run_report(Results.load(folder)).draw(folder, style)
    write_tables(folder)
    draw_worths(folder, style)


run_drawing(main)
