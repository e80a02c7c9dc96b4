import textwrap

import pytest

from playbench.games.golf.course_file import read_course
from playbench.games.golf.ground import Ground


@pytest.fixture(scope="session")
def ground():
    """Makes a hole from its map, ready for shots."""
    return lambda rows: Ground(read_course("hole: Test\n" + textwrap.dedent(rows), "test").holes[0])


@pytest.fixture
def course(write):
    """Writes a course of one hole, and gives the parameters that play it."""
    return lambda rows, **more: {"course": write("hole: Test\n" + textwrap.dedent(rows), "course.txt"), **more}
