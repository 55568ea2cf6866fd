"""Speed, memory and search quality, measured beside their baselines."""
