"""What can be left out. `codewell.app` names each, and nothing in the core imports one."""
