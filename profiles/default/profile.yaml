# Snakemake reads this by itself, beside any other profile.
keep-going: true        # one failed job doesn't stop the rest
show-failed-logs: true
scheduler: greedy       # cheaper than the default, and starts long jobs first

# Files are written whole or not at all, and a job that was killed has no stamp.
ignore-incomplete: true
# Settings and versions reach a rule as an input file, so editing a comment runs nothing.
rerun-triggers: [mtime]
