"""A module, or a package of modules, for each group of tools that `CODEWELL_TOOLSETS` can name."""
