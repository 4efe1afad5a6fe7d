"""The search over position and heading, for a robot with an outline or a turning radius.

Lengths are in cells and places are (x, y) on the padded grid, where cell (row, col) covers
x = col + 1 to col + 2. A path is a *track*: rows of (x, y, yaw, length, turn), each a pose and the
move that leaves it. The last row's move is empty.
"""
