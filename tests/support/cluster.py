"""Servers and workers as real processes, each with a home folder of its own, as on separate machines."""

import subprocess
import time

import httpx2

from tests.support.github import SECRET
from tests.support.programs import eventually, free_port
from tests.support.running import COMMAND, OWNER_TOKEN, inherited_variables


def team_environment(folder, **variables):
    """Any repository under `folder/remotes` is registered by its first push."""
    return inherited_variables() | {
        "CODEWELL_EMBEDDINGS": "none",
        "CODEWELL_SEARCH_RATE_LIMIT": "off",
        "CODEWELL_USER_RATE_LIMIT": "off",
        "CODEWELL_AUTO_REGISTER": "acme/*",
        "CODEWELL_AUTO_REGISTER_URL": f"{(folder / 'remotes').as_uri()}/{{repo}}.git",
        "GITHUB_WEBHOOK_SECRET": SECRET,
        "USER_TOKEN_OWNER": OWNER_TOKEN,
        "USER_ROLE_OWNER": "owner",
        **variables,
    }


class Cluster:
    def __init__(self, folder, environment):
        self._folder, self._environment = folder, environment
        self.processes = {}

    def start(self, name, *arguments):
        environment = self._environment | {"CODEWELL_HOME": str(self._folder / name)}
        with (self._folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [*COMMAND, *arguments], env=environment, cwd=self._folder, stdout=log, stderr=log
            )

    def serve(self, name, *arguments):
        """Returns its URL at once; see `wait_for`."""
        port = free_port()
        self.start(name, "serve", "--port", str(port), *arguments)
        return f"http://127.0.0.1:{port}"

    def wait_for(self, url):
        def is_up():
            for name, process in self.processes.items():
                assert process.poll() is None, self.log(name)
            try:
                return httpx2.get(f"{url}/health", trust_env=False).is_success
            except httpx2.TransportError:
                time.sleep(0.2)
                return False

        eventually(is_up, 120)

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def kill(self, name):
        self.processes[name].kill()
        self.processes.pop(name).wait()

    def stop(self):
        """By SIGTERM. Returns each exit status."""
        for process in self.processes.values():
            process.terminate()
        return {name: process.wait(60) for name, process in self.processes.items()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)
