"""Bratu and Potolea: combining wrapper searches."""
