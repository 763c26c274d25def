"""A real Gitea on loopback. `.ci/forge` installs it."""

import base64
import json
import os
import pwd
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

PASSWORD = "only-for-this-test"
_SETTINGS = """RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    password = PASSWORD

    def __init__(self, port):
        self.root = f"http://127.0.0.1:{port}"

    def url(self, user, repository, password=PASSWORD):
        return self.root.replace("//", f"//{user}:{password}@") + f"/{repository}.git"

    def api(self, method, path, **body):
        """As the first user, who owns the repositories."""
        login = base64.b64encode(f"author:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"{self.root}/api/v1{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
            return json.loads(answer.read() or "null")

    def once_ready(self, method, path, **body):
        """Gitea starts, notices a push and checks a request in the background."""
        for _ in range(240):
            try:
                return self.api(method, path, **body)
            except urllib.error.URLError as error:
                last = error
                time.sleep(0.25)
        raise last


@pytest.fixture(scope="session")
def gitea():
    program = os.environ.get("GITEA_BIN") or pytest.skip("GITEA_BIN is not set; run .ci/forge")
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # Gitea refuses root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "app.ini")
        settings.write_text(_SETTINGS.format(user=user.pw_name, folder=folder, port=port))
        how = {"cwd": folder, "env": {"HOME": folder, "USER": user.pw_name, "PATH": os.environ["PATH"]}}
        if not os.getuid():
            how |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (folder, settings):
                os.chown(path, user.pw_uid, user.pw_gid)
        command = [program, "--config", settings]
        subprocess.run([*command, "migrate"], check=True, stdout=subprocess.DEVNULL, **how)
        for name in ("author", "member"):
            account = ["--username", name, "--password", PASSWORD, "--email", f"{name}@example.com"]
            create = [*command, "admin", "user", "create", *account, "--must-change-password=false"]
            subprocess.run(create, check=True, **how)
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **how) as server:
            try:
                running = Gitea(port)
                running.once_ready("GET", "/version")
                yield running
            finally:
                server.kill()
