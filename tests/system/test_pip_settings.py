"""install works wherever pip works: with its certificates, proxy and indexes, and with the installers at hand."""

import shutil
import socket
import ssl
import subprocess
import sys

import pytest
import uv
from support import Index, errors, script, wheel
from test_tools import UV_SCRIPT, release_catalog


@pytest.fixture
def secure_index(index, tmp_path):
    """Makes a copy of the index behind an authority of its own, and gives it with that authority's file."""
    servers = []

    def make():
        folder = tmp_path / f"authority{len(servers)}"
        folder.mkdir()
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj"
        host = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key"
        for rest in (f"/CN={folder.name} -keyout ca.key -out ca.pem", f"/CN=index -keyout key -out host.pem {host}"):
            subprocess.run(f"{new} {rest}".split(), cwd=folder, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "host.pem", folder / "key")
        servers.append(Index(tls))
        servers[-1].files = dict(index.files)
        return servers[-1], folder / "ca.pem"

    yield make
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def with_system_store():
    """Gives the words that run a command with this file as the system's authorities."""
    unshare = [shutil.which("unshare"), "--user", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "/bin/true"], capture_output=True).returncode != 0:
        pytest.skip("replacing the system's store needs a user namespace")
    mount = '/bin/mount --bind "$0" /etc/ssl/certs/ca-certificates.crt && exec "$@"'
    return lambda file: [*unshare, "/bin/sh", "-c", mount, file]


def uv_did_the_work(user):
    return next(user.work.glob(".venv/lib/*/site-packages/tensorflow_cpu-*/INSTALLER")).read_text() == "uv"


def test_an_authority_that_only_the_system_has(user, secure_index, with_system_store):
    server, authority = secure_index()
    assert user.json("install", "--yes", before=with_system_store(authority), PIP_INDEX_URL=server.url)["verified"]
    assert uv_did_the_work(user)


def test_pips_cert_adds_to_the_systems_authorities(user, secure_index, with_system_store):
    (public, known), (company, own) = secure_index(), secure_index()
    del public.files["tensorboard-2.22.0-py3-none-any.whl"], company.files["tensorflow_cpu-2.22.1-py3-none-any.whl"]
    settings = {"PIP_INDEX_URL": public.url, "PIP_EXTRA_INDEX_URL": company.url, "PIP_CERT": own}
    report = user.json("install", "--yes", before=with_system_store(known), **settings)
    assert [f for f in report["findings"] if f["severity"] != "note"] == [] and uv_did_the_work(user)


@pytest.fixture
def dead_address():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/simple"


@pytest.mark.parametrize("setting", ["PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"])
def test_a_dead_source_in_pips_settings_is_skipped(user, dead_address, setting):
    report = user.json("install", "--yes", **{setting: dead_address})
    assert report["verified"] and "secret" not in str(report)
    assert [f["cause"] for f in report["findings"] if f["severity"] == "warning"] == ["download-failed"]


def test_a_dead_index_that_the_project_names_is_not_skipped(user, index, dead_address):
    index.add(*wheel("ours", "1.0", {}))
    (user.work / "requirements.txt").write_text(f"--extra-index-url {dead_address}\nours\n")
    assert errors(user.json("install", "--yes", "-r", "requirements.txt", status=1)) == ["download-failed"]


def uv_toml(user, text):
    (user.home / ".config/uv").mkdir(parents=True)
    (user.home / ".config/uv/uv.toml").write_text(text)


@pytest.mark.parametrize(
    "form", ['[[index]]\nurl = "{}"\ndefault = true', 'index-url = "{}"', '[pip]\nindex-url = "{}"']
)
def test_the_default_index_of_uv_toml_outranks_pips_but_not_the_option(user, index, form):
    uv_toml(user, form.format(index.url))
    assert user.json("install", "--yes", PIP_INDEX_URL=index.address + "/wrong")["verified"]
    assert errors(user.json("install", "--yes", "--env", "b", "--index-url", index.address + "/wrong", status=1))


@pytest.mark.parametrize("in_file", [False, True])
def test_an_environment_outlives_the_cache_whatever_uvs_link_mode(user, in_file):
    uv_toml(user, 'link-mode = "symlink"' if in_file else "")
    user.json("install", "--yes", **({} if in_file else {"UV_LINK_MODE": "symlink"}))
    shutil.rmtree(user.home / ".cache")
    assert user.json("verify")["verified"]


@pytest.mark.parametrize("own_copy", [True, False])
@pytest.mark.parametrize("complaint", ["error: unexpected argument\nFor more information, try '--help'.", "boom"])
def test_a_uv_that_does_not_start_its_work_is_replaced(user, index, complaint, own_copy):
    for name in ("uv", "python3"):
        (user.programs / name).unlink()
    script(user.programs / "python3", f'exec {sys.executable} "$@"')
    refuses = f'[ "$1" = pip ] && echo "{complaint}" >&2 && exit 2\nexec {uv.find_uv_bin()} "$@"'
    script(user.programs / "uv", refuses)
    del index.files["pip-20-py3-none-any.whl"]
    if own_copy:
        index.add(*wheel("uv", "0.9.0", {"uv-0.9.0.data/scripts/uv": UV_SCRIPT}))
        index.add(*wheel("uv", "0.99.0", {"uv-0.99.0.data/scripts/uv": "a release of the future"}))
    catalog = release_catalog(user, dict.fromkeys(("uv", "micromamba"), index.address + "/gone"), b"")
    assert user.json("install", "--yes", "--catalog", catalog)["verified"]
    assert uv_did_the_work(user) == own_copy


def test_micromamba_gets_every_condarc_and_pips_proxy(user):
    seen = user.home / "seen"
    show = f'/bin/cat "$HOME/.condarc" "$HOME/.conda/condarc.d/a.yml" "$CONDARC" > {seen}; echo "$http_proxy" >> {seen}'
    script(
        user.programs / "micromamba", f'[ "$1" = --version ] && echo 2.0.0 && exit\n{show}\necho Transaction; exit 1'
    )
    (user.home / ".conda/condarc.d").mkdir(parents=True)
    for name in (".condarc", ".conda/condarc.d/a.yml", "chosen"):
        (user.home / name).write_text(name + "\n")
    variables = {"CONDARC": user.home / "chosen", "PIP_PROXY": "http://127.0.0.1:9"}
    user.json("install", "--yes", "--route", "conda", status=1, **variables)
    assert seen.read_text().split() == [".condarc", ".conda/condarc.d/a.yml", "chosen", "http://127.0.0.1:9"]
