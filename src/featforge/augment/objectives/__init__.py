"""One folder for each objective: `plain` is its definition, and `compiled` its fast twin."""
