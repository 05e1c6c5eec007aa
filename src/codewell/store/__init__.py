"""The core's SQL. A query is a plain function of a connection; `Database.read` or `write` runs it."""
