"""Make the files of the report that a rule names, from the stored scores alone."""

from featforge.experiment.merging import merge
from featforge.experiment.running import run_drawing


def main(call):
    from featforge.papers.bratu_potolea import section as combined
    from featforge.papers.lensen.figures import mappings_figure
    from featforge.papers.report import run_report
    from featforge.reporting.outputs import MAPPINGS
    from featforge.reporting.results import Results
    from featforge.reporting.style import Style, save

    folder, rule, style = call.results, call.rule, Style(**call.settings.get("figures", {}))
    if rule == "draw_mappings":
        return save(mappings_figure(style), folder / MAPPINGS, style)
    # These two targets take whatever is stored, whatever else the config says.
    if rule in ("figures", "report"):
        merge(folder)
        combined.write_tables(folder)
    if rule == "figures":
        combined.draw_worths(folder, style)
        if (folder / "combined").is_dir() and not (folder / "store").is_dir():
            return None
    report = run_report(Results.load(folder))
    if rule in ("figures", "draw_overview"):
        report.draw(folder, style, None if rule == "figures" else report.overview())
    if rule in ("report", "write_tables"):
        report.write_tables(folder)
    if rule in ("report", "write_report"):
        report.write_page(folder, style, drawn=rule == "write_report")
    return None


run_drawing(main)
