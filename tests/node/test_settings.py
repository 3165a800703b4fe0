import pytest

from node.errors import EdumeshError
from node.settings import Settings, load_settings


@pytest.fixture
def written(home):
    def write(text, encoding="utf-8"):
        home.root.mkdir(exist_ok=True)
        home.settings.write_bytes(text.encode(encoding))
        return home

    return write


def test_flags_beat_the_environment_which_beats_the_file(written, monkeypatch):
    home = written('name = "File"\nport = 1\nnetwork = "file"')
    monkeypatch.setenv("EDUMESH_PORT", "2")
    monkeypatch.setenv("EDUMESH_NETWORK", "environment")
    settings = load_settings(home, network="flag", name=None)
    assert (settings.name, settings.port, settings.network) == ("File", 2, "flag")


def test_lists_and_tables_come_from_the_environment(home, monkeypatch):
    monkeypatch.setenv("EDUMESH_PEERS", "https://a.example, https://b.example")
    monkeypatch.setenv("EDUMESH_LEVELS", "100-499=undergraduate")
    monkeypatch.setenv("EDUMESH_MDNS", "False")
    settings = load_settings(home)
    assert settings.peers == ("https://a.example", "https://b.example")
    assert (settings.levels, settings.mdns) == ({"100-499": "undergraduate"}, False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_reads_as_editors_save_it(written, encoding):
    assert load_settings(written('name = "Universität"\r\nport = 9\r\n', encoding)).name == "Universität"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('pubilc_url = "https://a.example"', "unknown setting 'pubilc_url'; is 'public_url' meant"),
        ('port = "high"', "port"),
        ('levels = {lower = "undergraduate"}', "as a range"),
        ("port = 70000", "port"),
        ("name = Unquoted", "line 1"),
    ],
)
def test_a_fault_in_the_file_is_named(written, text, cause):
    with pytest.raises(EdumeshError, match=rf"edumesh\.toml.*{cause}"):
        load_settings(written(text))


@pytest.mark.parametrize(
    "url", ["example.edu", "ftp://example.edu", "https://a.example/x y", "http://[", "http://a:b"]
)
def test_a_public_url_must_be_fit_for_iris(home, url):
    with pytest.raises(EdumeshError, match="cannot be a node's address"):
        load_settings(home, public_url=url)


@pytest.mark.parametrize(
    ("host", "public_url", "reachable"),
    [
        ("127.0.0.1", "", False),
        ("::1", "http://localhost:8080/mesh", False),
        ("127.0.0.1", "https://edumesh.example.edu", True),
        ("0.0.0.0", "http://localhost", True),
    ],
)
def test_a_node_is_reachable_by_its_address_or_its_public_url(host, public_url, reachable):
    assert Settings(host=host, public_url=public_url).reachable is reachable
