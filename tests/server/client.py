"""A visitor with no browser, who speaks Streamlit's protocol to a server on 127.0.0.1."""

import socket
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


@contextmanager
def connected(address, host="127.0.0.1"):
    """`host` goes only into the headers, as if that name led to this computer."""
    port = urlsplit(address).port
    with (
        socket.create_connection(("127.0.0.1", port)) as line,
        connect(
            f"ws://{host}:{port}/_stcore/stream",
            sock=line,
            origin=f"http://{host}:{port}",
            subprotocols=["streamlit"],
            open_timeout=60,
            ping_interval=None,
            max_size=None,
            max_queue=None,
        ) as visitor,
    ):
        yield visitor


def ask(visitor, **state):
    visitor.send(BackMsg(rerun_script=state).SerializeToString())


def read(visitor, until=None):
    """All that the server draws, as text, up to these words or else to the end of the run."""
    drawn = ""
    while not (until and until in drawn):
        message = ForwardMsg.FromString(visitor.recv(timeout=300))
        goes_on = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if message.HasField("script_finished") and not (until or goes_on):
            break
        assert not message.delta.new_element.HasField("exception"), message
        drawn += str(message.delta)
    return drawn


def eventually(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)
