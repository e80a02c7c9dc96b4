import pytest
from hosting import FakeClock
from participants import Participant, open_lab, write_list


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def data(tmp_path):
    """A data folder with the plan `plain`."""
    write_list(tmp_path / "data", "plain/list")
    return tmp_path / "data"


@pytest.fixture
def lab(tmp_path, data, clock):
    with open_lab(tmp_path / "lab.db", data, now=clock) as lab:
        yield lab


@pytest.fixture
def join(lab, data):
    """A function that writes a plan of one list, and returns a participant in it who has asked for an episode."""

    def join(*rows, plan="study", name="ann", token=""):
        write_list(data, f"{plan}/list", *rows)
        player = Participant(lab, name, plan, token)
        player.next()
        return player

    return join
