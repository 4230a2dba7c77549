"""The tools: plain functions with typed results, served by the CLI and over MCP alike."""
