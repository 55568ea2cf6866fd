"""The second paper's combination of wrapper searches."""
