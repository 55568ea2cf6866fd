"""What the workflow's rules and scripts need beyond the library: the config, stores and costs."""
