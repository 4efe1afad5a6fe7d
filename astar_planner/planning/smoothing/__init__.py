"""From a grid route to the poses that a robot drives. `poses` runs these steps in turn:

    limits      what the path may run over, and how far it keeps from blocked cells
    shortcuts   straight runs in place of the route's staircase
    bending     curves in place of the runs' corners
    frame       from cells to the world, with a yaw for each pose

They work on a `chain` of beads, and ask the `ground` which cells an edge meets. For a route that
begins with an escape, `escape_ground` opens the blocked cells along it, and `corridor` keeps
the path from going back into them.
"""
