"""What a run consists of: its config, its stored results and its record."""
