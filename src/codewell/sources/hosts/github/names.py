"""What GitHub's owners and repositories can be called."""

import re

OWNER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
REPO_NAME = re.compile(rf"{OWNER_NAME.pattern}/(?!\.\.?$)[A-Za-z0-9_.-]{{1,100}}")
