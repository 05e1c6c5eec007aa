"""Who a request is from: tokens, and signing a browser in."""
