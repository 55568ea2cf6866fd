# These short jobs read only stored scores, and run beside the controller on a cluster.
SUMMARIES = {
    "draw_figures": "Draw one dataset's figure and its supplement.",
    "draw_mappings": "Draw Figure 1.",
    "write_report": "Write the tables and report.html.",
    "redraw_figures": "Draw every figure again, from whatever is stored.",
}

for summary, purpose in SUMMARIES.items():
    step = flow.step(summary)

    rule:
        name:
            summary
        input:
            step.needs,
        output:
            touch(step.flag),
        log:
            step.log,
        message:
            purpose + " ({wildcards.name})"
        localrule: True
        resources:
            **step.resources,
        shell:
            step.command
