"""What GitLab's groups and projects can be called. Groups nest twenty deep."""

import re

_PART = r"(?!\.\.?(?:/|$))[A-Za-z0-9_.][A-Za-z0-9_.-]{0,254}"
OWNER_NAME = re.compile(rf"{_PART}(?:/{_PART}){{0,20}}")
REPO_NAME = re.compile(rf"{_PART}(?:/{_PART}){{1,21}}")
