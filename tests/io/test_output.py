import errno
import stat

import pytest

from synthwidget import InputError
from synthwidget.io.output import whole_file


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    return path


def test_the_file_appears_only_when_it_is_complete(earlier):
    earlier.chmod(0o600)
    with whole_file(earlier) as temporary:
        temporary.write_text("later")
        assert earlier.read_text() == "earlier"
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600
    assert earlier.read_text() == "later"
    assert stat.S_IMODE(earlier.stat().st_mode) == 0o600
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
    ],
)
def test_a_fault_leaves_the_earlier_file_and_nothing_else(earlier, fault, seen):
    with pytest.raises(seen), whole_file(earlier) as temporary:
        temporary.write_text("half")
        raise fault
    assert earlier.read_text() == "earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_written_over_under_another_name(earlier, link):
    alias = earlier.with_name("alias.html")
    getattr(alias, link)(earlier)
    with pytest.raises(InputError, match="one of the inputs"), whole_file(alias, inputs=[earlier]):
        pass


def test_a_symbolic_link_is_written_through(earlier):
    alias = earlier.with_name("alias.html")
    alias.symlink_to(earlier)
    with whole_file(alias) as temporary:
        temporary.write_text("later")
    assert alias.is_symlink()
    assert earlier.read_text() == "later"


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "is a folder"), ("absent/a.html", "no folder"), ("a.html", "inside the input")],
)
def test_places_that_cannot_be_written(tmp_path, name, message):
    with pytest.raises(InputError, match=message), whole_file(tmp_path / name, inputs=[tmp_path]):
        pass


def test_the_file_is_made_in_its_own_folder_with_the_usual_access(earlier):
    new = earlier.with_name("n" * 250 + ".csv")
    with whole_file(new) as temporary:
        assert (temporary.parent, temporary.suffix) == (new.parent, ".csv")
    assert new.stat().st_mode == earlier.stat().st_mode
