"""Where a route really begins and ends: escapes and moved goals."""
