import os
from pathlib import Path

import pytest
from hypothesis import settings

# No deadline: the first example of a test may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference runs and real files, which is kept outside the repository."""
    folder = os.environ.get("DTREE_SHARED")
    if not folder:
        pytest.skip("set DTREE_SHARED to the folder that holds reference/ and real-files/")
    return Path(folder)
