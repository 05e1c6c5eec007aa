"""Which repositories there are, and which snapshot of one a request is answered from."""
