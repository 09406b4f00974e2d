//! OAuth sign-in to remote MCP servers, and the stored tokens.
