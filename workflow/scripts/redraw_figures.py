"""Draw every figure from the stored scores, whatever else the config now says."""

from featforge.experiment.merging import merge
from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea.section import draw_worths, write_tables
    from featforge.papers.report import draw_dataset, draw_mappings, draw_overview
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style

    folder, style = call.results, Style(**call.settings["figures"])
    if (folder / "store").is_dir() or not (folder / "combined").is_dir():
        merge(folder)
        results = Results.load(folder)
        for dataset in results.datasets:
            draw_dataset(results, dataset, folder, style)
        if results.datasets:
            draw_mappings(folder, style)
        draw_overview(results, folder, style)
    write_tables(folder)
    draw_worths(folder, style)


run_drawing(main)
