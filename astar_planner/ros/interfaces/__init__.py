"""What the node offers: goal topics, services, actions, diagnostics and views for RViz."""
