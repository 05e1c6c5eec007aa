"""All that is known about each language, a folder for each; and the parsing that they share."""
