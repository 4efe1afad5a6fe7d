"""Means to check a heuristic and to see a search.

Import the module you need: `audit`, `compare`, `picture`, `puzzle` or `replay`.
"""
