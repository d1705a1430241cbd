"""List the host names under which the server answers, and refuse all others.

A foreign page can point its own name at this computer (DNS rebinding), and would then be a visitor
like any other. Its requests still carry that name in their `Host` header.
"""

import socket
from urllib.parse import urlsplit

import psutil
import streamlit as st
from streamlit import config

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = ("", "0.0.0.0", "::")


def allowed() -> list[str]:
    """Return the hosts that the user named, and this computer's own where the server listens."""
    address = st.get_option("server.address") or ""
    return [
        *LOOPBACK,
        address,
        st.get_option("browser.serverAddress"),
        *st.get_option("server.allowedHosts"),
        *(_name_in(origin) for origin in st.get_option("server.corsAllowedOrigins")),
        *(_own_names() if address in _EVERY_ADDRESS else ()),
    ]


def refuse_others() -> None:
    """Make the server that is about to start refuse the WebSocket of every other host."""
    # Only once Streamlit has merged its flags, variables and files is it known what the user named.
    config.on_config_parsed(
        lambda: config.set_option("server.allowedHosts", allowed()), force_connect=True
    )


def is_foreign_visit() -> bool:
    """Return whether a local server with no list of hosts was reached under an unknown name.

    That is a plain `streamlit run`, which runs none of our code before it accepts a WebSocket. One
    that listens more widely may be hosted, as on Community Cloud, under a name that it cannot know.
    """
    if st.get_option("server.allowedHosts") or st.get_option("server.address") not in LOOPBACK:
        return False
    return _name_in(st.context.headers.get("Host", "")) not in map(str.lower, allowed())


def _name_in(url: str) -> str:
    return urlsplit(url if "//" in url else f"//{url}").hostname or ""


def _own_names() -> list[str]:
    name = socket.gethostname()
    short = name.partition(".")[0]
    addresses = [
        each.address.partition("%")[0]
        for interface in psutil.net_if_addrs().values()
        for each in interface
        if each.family in (socket.AF_INET, socket.AF_INET6)
    ]
    return [name, short, f"{short}.local", socket.getfqdn(), *addresses]
