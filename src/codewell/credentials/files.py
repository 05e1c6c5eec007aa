"""Files whose purpose is to hold credentials, known by their path."""

import re

_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|csv)"
_NAMES = [
    r"\.env(?:rc)?(?:[._-].*)?|.*\.env(?:\..*)?|\.(?:flaskenv|secrets?)|\.dev\.vars(?:\..*)?",
    rf"(?:.*[._-])?(?:secrets?|credentials)(?:[._-].*)?\.{_DATA}|\.?credentials|\.secrets?\..*",
    r"(?:.*[._-])?service[_-]?account(?:[._-].*)?\.json|serviceaccountkey\.json|.*firebase-adminsdk.*\.json",
    r"(?:.*[._-])?id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?|ssh_host_\w+_key",
    r".*\.(?:key|p8|p12|pfx|pkcs12|jks|jceks|keystore|ppk|kdbx|keytab)|secring\.gpg",
    r".*\.tf(?:state|vars)(?:\.json)?|\.terraformrc|terraform\.rc",
    r"(?:.*\.)?kubeconfig|kubeconfig(?:[._-].*)?|\.dockercfg|\.dockerconfigjson",
    r"[._]netrc|\.authinfo|\.pgpass|pgpass\.conf|\.my(?:login)?\.cnf|\.pypirc|\.git-credentials",
    r"\.?htpasswd|\.htdigest|\.s3cfg|\.boto|rclone\.conf|\.vault[_-](?:token|pass(?:word)?)(?:\.txt)?",
    r"\.(?:bash|zsh|psql|mysql)_history",
]
# Names that say nothing outside their folder.
_PATHS = [
    r"\.aws/(?:credentials[^/]*|(?:sso|cli)/cache/[^/]+)",
    r"\.docker/config\.json|\.kube/[^/]*config[^/]*|\.config/gh/hosts\.yml|\.?composer/auth\.json",
    r"\.azure/(?:accesstokens|msal_token_cache)\.json|\.config/gcloud/.+|\.gnupg/.+",
]
_NAME = re.compile("|".join(_NAMES), re.DOTALL)
_PATH = re.compile(rf"(?:^|/)(?:{'|'.join(_PATHS)})$")
_HINT = re.compile(  # spares nearly every path the patterns above
    r"env|secret|cred|account|firebase|id_|key|\.p[81fkpgy]|\.j[kc]|kdbx|gpg|\.tf|terraform|kube|docker|netrc"
    r"|auth|pass|\.cnf|\.ht|s3cfg|boto|rclone|vault|vars|_history|\.aws|\.config/|\.azure|\.gnupg"
)

# What an editor, a merge, a file manager or a careful person adds to the name of a copy.
_COPY_SUFFIX = re.compile(
    r"(?:[~#]|[._-](?:bak|backup|bkp?|old|orig|save|saved|copy|tmp|temp|new|prev|rej|sw[a-p]|un~|~?\d+~?)"
    r"|\.(?:local|dev|prod|production|staging|txt))$"
)
_COPY_INFIX = re.compile(r"^copy of |(?: -)? copy(?: \d+)?| ?\(\d+\)| \d+(?=\.|$)")
_EXAMPLE = re.compile(
    r"(?:^|[._-])(?:examples?|samples?|templates?|tmpl|tpl|dist|defaults|schema)(?:[._-]|$)"
)
_SOURCE = re.compile(
    r".*\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|php|java|kts?|scala|cs|swift|[ch](?:pp)?|cc|exs?|hs|lua|zig|dart|vue"
    r"|svelte|mdx?|rst|adoc|html|tf)"
)


def is_credential_file(path: str) -> bool:
    """Whether a path, relative to its repository, names a credential file or a copy of one."""
    path = path.lower()
    if not _HINT.search(path):
        return False
    folder, _, name = path.rpartition("/")
    if _EXAMPLE.search(name) or (_SOURCE.fullmatch(name) and not name.startswith(".env")):
        return False
    return any(_NAME.fullmatch(each) or _PATH.search(f"{folder}/{each}") for each in _originals(name))


def _originals(name: str) -> list[str]:
    """The name, and every name that it may be a copy of."""
    names = [name, _COPY_INFIX.sub("", name).lstrip("#")]
    while suffix := _COPY_SUFFIX.search(names[-1]):
        names.append(names[-1][: suffix.start()])
    if name.startswith(".") and len(names) > 2:
        names.append(names[-1][1:])  # Vim hides its swap files
    return names
