"""A throwaway PostgreSQL server, and a fresh database in it for each test."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import make_url

PASSWORD = "s3cret%pw"


def _programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).parent for path in found if path), None)


def _user():
    """Neither server runs as root."""
    return "postgres" if os.name == "posix" and os.geteuid() == 0 else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(*, durable=False):
    if url := os.environ.get("LEDGER_TEST_POSTGRES"):
        yield url
        return
    if (programs := _programs()) is None:
        pytest.skip("needs PostgreSQL's server programs, or LEDGER_TEST_POSTGRES")
    user = _user()
    place = None if durable else os.environ.get("PYTEST_DEBUG_TEMPROOT")
    with tempfile.TemporaryDirectory(prefix="ledger-pg-", dir=place) as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [programs / program, "-D", "data", *args]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        login = (
            "-U",
            "ledger",
            "--pwfile=password",
            "--auth=scram-sha-256" if durable else "--auth=md5",
        )
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            yield f"postgresql://ledger:{PASSWORD.replace('%', '%25')}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def pooler(database_url):
    """PgBouncer in transaction mode, with one server session for all its clients."""
    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        pytest.skip("needs pgbouncer")
    url, port = make_url(database_url), free_port()
    with tempfile.TemporaryDirectory(prefix="ledger-pool-") as folder:
        Path(folder, "users").write_text(f'"{url.username}" "{url.password}"\n')
        Path(folder, "ini").write_text(
            f"[databases]\n* = host={url.host} port={url.port or 5432}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        if user := _user():
            shutil.chown(folder, user)
        with subprocess.Popen(
            [program, "ini"], cwd=folder, user=user, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                assert any("process up" in line for line in process.stderr)
                yield url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
            finally:
                process.kill()


def connect(url):
    import psycopg

    return psycopg.connect(url, autocommit=True)


@contextmanager
def database(server_url, template_url=None):
    name = f"ledger_test_{secrets.token_hex(6)}"
    with connect(server_url) as admin:
        template = f" TEMPLATE {make_url(template_url).database}" if template_url else ""
        admin.execute(f"CREATE DATABASE {name}{template}")
        try:
            yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
