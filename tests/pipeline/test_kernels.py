import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

# In a new process, so that nothing is compiled yet.
SCRIPT = """
import sys, numba, pytest
from tests.pipeline import running
from stream_sentiment.pipeline.settings import parse_tracked

def compiled():
    return {
        (name, kernel.__name__): len(kernel.signatures)
        for name, module in list(sys.modules.items())
        if name.startswith(("stream_sentiment.feeds", "stream_sentiment.pipeline"))
        for kernel in vars(module).values()
        if isinstance(kernel, numba.core.dispatcher.Dispatcher)
    }

running.pipeline(tracked=parse_tracked(["a"])).warm_up()
warm = compiled()
assert set(warm.values()) <= {0, 1} and any(warm.values()), warm
failed = pytest.main(["-qx", "tests/feeds", "tests/pipeline", "-k", "not test_kernels"])
assert compiled() == warm, compiled().items() - warm.items()
sys.exit(failed)
"""


def test_kernels_stay_in_bounds_and_warming_up_compiles_them_all(tmp_path):
    variables = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=ROOT, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
