import runpy

import numba

KERNEL = """
from synthwidget.compiled import njit

@njit(cache=True, nogil=True)
def double(x):
    return 2 * x
"""


def test_a_kernel_compiles_where_no_cache_can_be_written(tmp_path, monkeypatch):
    # A file in a folder's place stops even the superuser.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(blocked))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "kernel.py").write_text(KERNEL)
    double = runpy.run_path(str(tmp_path / "kernel.py"))["double"]
    assert (double(21), double.stats.cache_path) == (42, None)
