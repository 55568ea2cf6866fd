"""The protocol, the scores and their statistics."""
