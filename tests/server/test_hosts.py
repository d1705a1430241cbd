"""The server answers under this computer's names and those that the user gave, and no other."""

import socket
import sys
from types import SimpleNamespace

import pytest
from websockets.exceptions import InvalidStatus

from dtree_ui.shell import hosts
from dtree_ui.shell.launcher import app_script
from tests.browser.dashboard import serving
from tests.server.client import ask, connected, read

LOCAL = {"localhost", "127.0.0.1", "::1"}


def test_the_launcher_refuses_the_websocket_of_a_host_that_was_not_named():
    with serving("--server.allowedHosts=named.example") as (address, _):
        for host in ("127.0.0.1", "localhost", "[::1]", "named.example"):
            with connected(address, host) as visitor:
                assert visitor.response.status_code == 101
    with serving() as (address, _):
        for host in ("named.example", "localhost.other.example"):
            with pytest.raises(InvalidStatus, match="403"), connected(address, host):
                pass


def test_a_plain_streamlit_run_shows_another_host_nothing(monkeypatch):
    monkeypatch.setenv("DTREE_COMMAND", f"{sys.executable}\n-m\nstreamlit\nrun\n{app_script()}")
    with serving() as (address, _):
        for host, page in [("other.example", "tree"), ("other.example", ""), ("localhost", "")]:
            with connected(address, host) as visitor:
                ask(visitor, page_name=page)
                drawn = read(visitor)
            is_own = host == "localhost"
            assert ("allowedHosts" in drawn, "browser_store" in drawn) == (not is_own, is_own)


@pytest.fixture
def options(monkeypatch):
    """Streamlit's options, on a made-up computer that is visited as `app.example`."""
    options = {
        "browser.serverAddress": "localhost",
        "server.allowedHosts": [],
        "server.corsAllowedOrigins": [],
    }
    context = SimpleNamespace(headers={"Host": "App.example:8501"})
    monkeypatch.setattr(hosts, "st", SimpleNamespace(get_option=options.get, context=context))
    card = [(socket.AF_INET, "192.0.2.7"), (socket.AF_INET6, "fe80::7%eth0"), (-1, "00-11-22")]
    addresses = [SimpleNamespace(family=family, address=address) for family, address in card]
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"eth0": addresses})
    monkeypatch.setattr("socket.gethostname", lambda: "desk")
    monkeypatch.setattr("socket.getfqdn", lambda: "desk.office.example")
    return options


@pytest.mark.parametrize(
    ("address", "more"),
    [
        ("127.0.0.1", set()),
        ("192.0.2.7", set()),
        ("0.0.0.0", {"desk", "desk.local", "desk.office.example", "192.0.2.7", "fe80::7"}),
    ],
)
def test_only_a_server_on_every_address_has_all_the_computers_names(options, address, more):
    options["server.address"] = address
    assert set(hosts.allowed()) == LOCAL | {address} | more


@pytest.mark.parametrize(
    ("given", "is_foreign"),
    [
        ({}, True),
        ({"server.address": None}, False),  # These two may be Community Cloud.
        ({"server.address": "0.0.0.0"}, False),
        ({"server.allowedHosts": ["*.example"]}, False),
        ({"browser.serverAddress": "app.example"}, False),
        ({"server.corsAllowedOrigins": ["https://app.example:443"]}, False),
    ],
)
def test_a_hosted_app_and_a_named_host_are_let_in(options, given, is_foreign):
    options |= {"server.address": "127.0.0.1"} | given
    assert hosts.is_foreign_visit() is is_foreign
