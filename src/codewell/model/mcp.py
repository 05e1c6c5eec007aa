"""The header with which an MCP client asks for replies without structured content."""

REPLY_HEADER, TEXT_ONLY = "Codewell-Reply", "text"
