"""The second paper's learners."""
