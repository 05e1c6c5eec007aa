"""What counts as a credential: files that are left out by name, and text that is blanked."""

from codewell.credentials.files import is_credential_file
from codewell.credentials.redaction import MARK, blank, blank_log, blank_transcript, load_rules

__all__ = ["MARK", "blank", "blank_log", "blank_transcript", "is_credential_file", "load_rules"]
