"""The panel: searches with unlike evaluators propose subsets, and one judge decides."""
