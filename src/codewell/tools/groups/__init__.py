"""The core's tools: a module for each group that CODEWELL_TOOLSETS can name."""
