"""Running selectors on problems, scoring their choices, and the verdicts on those scores."""
