"""Code hosts: a folder for each, behind the interface in `base`. `table` lists them."""
