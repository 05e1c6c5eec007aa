"""The core's commands, by subject. `codewell.app.COMMANDS` says which module has each."""
