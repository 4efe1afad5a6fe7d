"""The kernel over cells, with its moves, heuristics and landmarks."""
