"""Where memory is kept: its SQL, and the bytes of images."""
