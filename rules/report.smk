"""Figures, tables and the page, which read the stored scores alone."""

from featforge.reporting.outputs import dataset_files, overview_files, table_files

# The datasets by the name that Snakemake knows their figures by. That is their own, unless it has
# what Snakemake would read as a wildcard or a variable.
FIGURES = {d.slug if set(d.name) & set("{}<>") else d.name: d for d in DATASETS.values()}
# A redrawing may have used another style, so the rules that declare its files run again after it.
REDRAWN = [str(invocation.redrawn)] if invocation.redrawn.exists() else []


rule draw_figures:
    """Draw one dataset's figures."""
    input:
        REDRAWN,
        store=lambda w: f"<results>/store/{FIGURES[w.figure].slug}.zip",
    output:
        in_results(dataset_files("{figure}", FORMATS)),
    params:
        dataset=lambda w: FIGURES[w.figure].name,
        style=config["figures"],
        version=__version__,
    log:
        "<results>/logs/draw_figures/{figure}.log",
    wildcard_constraints:
        figure=one_of(FIGURES),
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/draw_figures.py"


rule combined_summaries:
    """Write the second paper's tables, and draw its heat map of worths."""
    input:
        REDRAWN,
        COMBINED_RESULTS,
    output:
        COMBINED_SUMMARIES,
    params:
        style=config["figures"],
        version=__version__,
    log:
        "<results>/logs/combined_summaries/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/combined_summaries.py"


rule write_report:
    """Write the tables, the figures that span the run, and the page that links to everything."""
    input:
        REDRAWN,
        rules.merge_stores.output,
        expand(rules.draw_figures.output, figure=FIGURES),
        COMBINED_RESULTS,
        COMBINED_SUMMARIES,
    output:
        report("<results>/report.html", category="Report"),
        in_results(table_files(**KINDS)),
        in_results(overview_files(FORMATS, **KINDS)),
    params:
        style=config["figures"],
        version=__version__,
    log:
        "<results>/logs/write_report/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/write_report.py"


# The rules below take whatever is stored, whatever else the config says, and so have no stores
# among their inputs. They run whenever they are asked for.


rule figures:
    """Draw every figure again."""
    input:
        other_targets,
    params:
        style=config["figures"],
    log:
        "<results>/logs/figures/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/redraw.py"


# Write the tables and the page again.
use rule figures as report with:
    log:
        "<results>/logs/report/all.log",


ruleorder: redraw > draw_figures > combined_summaries > write_report


rule redraw:
    """Make one figure or table again, or the page, that is asked for by name."""
    input:
        # In any other run this is missing, so Snakemake turns to the rules that declare the file.
        lambda w: str(invocation.asked_at()) if invocation.only_redraws else "not-redrawing",
    output:
        update("<results>/{file}"),
    params:
        style=config["figures"],
    log:
        "<results>/logs/redraw/{file}.log",
    wildcard_constraints:
        file=r"(figures|tables)/.+|report\.html",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/redraw.py"
