"""Speed and path quality, measured beside other planners."""
