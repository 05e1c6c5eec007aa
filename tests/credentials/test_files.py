import pytest

from codewell.credentials import is_credential_file

CREDENTIALS = """
    .env .env.local .env-prod .env_prod .envrc prod.env prod.env.local .flaskenv .dev.vars .dev.vars.staging
    .aws/credentials .docker/config.json .kube/config kubeconfig prod.kubeconfig credentials.json
    aws-credentials.csv client_secret_123.json service-account.json secrets.yaml secrets.prod.yml
    .streamlit/secrets.toml master.key config/credentials/production.key terraform.tfstate prod.tfvars
    prod.auto.tfvars.json terraform.tfstate.1700000000.backup id_rsa id_ed25519_work cert.p12 a.pfx a.jks
    a.keystore a.ppk .netrc _netrc .pgpass .pypirc .git-credentials .htpasswd .cargo/credentials.toml
""".split()  # noqa: SIM905
SEARCHABLE = """
    credentials.py secrets.go Secrets.java secret.rs env.py env.d.ts app.env.ts environment.yml .env.example
    .env.sample .env.local.template .env.dist example.env secrets.example.yaml credentials.json.sample
    terraform.tfvars.example id_rsa.pub id_rsa_test.go docs/secrets.md config.json kube/config.go .npmrc
    credentials/__init__.py secrets/main.tf .env/lib/site.py serviceaccount.yaml keyboard.json kubeconfig.go
""".split()  # noqa: SIM905


@pytest.mark.parametrize("copy", ["{}", "{}~", "{}.bak", "{}.old.1", "{}.orig", "{} copy", "#{}#", ".{}.swp"])
def test_credential_files_are_known_in_any_folder_case_and_copy(copy):
    for path in CREDENTIALS:
        folder, slash, name = path.rpartition("/")
        copied = folder + slash + copy.format(name)
        assert is_credential_file(copied) and is_credential_file(f"deploy/eu/{copied}".upper()), copied


def test_source_and_examples_stay_searchable():
    assert [path for path in SEARCHABLE if is_credential_file(path)] == []
