"""The MCP tools: their declarations, the registry that checks and calls them, and the server."""
