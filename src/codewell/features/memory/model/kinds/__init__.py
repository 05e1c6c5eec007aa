"""Every kind of record. A module here declares some, as subclasses of `Body`."""
