"""Questions to the call graph: edges, and the impact of a change."""
