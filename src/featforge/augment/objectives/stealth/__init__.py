"""The objective that hides columns from any one source."""
