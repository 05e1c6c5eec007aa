"""Every kind of record. A module here declares some, as subclasses of `Body`."""

MODULES = ("agents_own", "fabric", "jottings", "knowledge", "projects", "residents", "sessions")
