"""What a report says of tables with their real labels, from a run's `Results`."""
