"""HTTP routes: from the sketch of each file to a table of full paths, and to the code that requests them."""
