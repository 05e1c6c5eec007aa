"""Every kind of record. A module here declares some, as subclasses of `Body`."""

MODULES = ("bookkeeping", "core_memory", "jottings", "knowledge", "projects", "residents", "sessions")
