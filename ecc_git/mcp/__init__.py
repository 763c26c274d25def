"""The MCP server. The SDK is slow to import, and nothing else imports it."""
