"""Reading code: files, outlines, history, and what is not indexed."""
