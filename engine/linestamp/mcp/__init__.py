"""The MCP face of the tools."""
