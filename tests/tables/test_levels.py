"""A designer's duel, whose levels are files and whose players each aim from their own end."""

import pytest
from hosting import prepare_database

from playbench import InputError
from playbench.server.settings import Settings
from playbench.tables.model import TableRequest
from playbench.tables.service import TableService

DUEL = """
from pathlib import Path
from playbench import Picture

class Duel(Game):
    ground: str = param("grounds/flat.txt")
    sky: str = param("clear")
    motto: str = param("Fire!")

    def prepare(self, book):
        self.words = Path(self.ground).read_text() + Path(f"skies/{self.sky}.txt").read_text()

    def is_over(self):
        return self.round == 1

    def play_round(self):
        self.players[0].choose_within("fire", {"angle": (0, 180), "power": (0, 1)})

    def picture(self, seat):
        picture = Picture(100, 100)
        picture.text(50, 50, self.words)
        picture.aim(100 * seat, 90)
        return picture
"""


def test_levels_are_on_offer_however_they_are_spelt_and_spectators_see_the_picture_without_aims(write, tmp_path):
    for name in ("grounds/flat", "grounds/hill", "skies/clear", "skies/fog", "diary"):
        write(name.rpartition("/")[2], f"{name}.txt")
    with TableService(prepare_database(tmp_path / "db"), Settings()) as service:
        service.library.offer([write(DUEL)])
        ann, bob = service.accounts.add_guest("Ann"), service.accounts.add_guest("Bob")

        def table(**params):
            return service.lobby.create(ann, TableRequest(game="game", seats=["me", "bot:random"], params=params))

        hill = table(ground="grounds/hill.txt", sky="fog")
        choices = service.library.engine(hill.edition).edition.choices
        assert choices == {"ground": ["grounds/flat.txt", "grounds/hill.txt"], "sky": ["clear", "fog"]}
        own, watched = (service.views.view(hill, who)["position"]["picture"] for who in (ann, bob))
        assert ("hillfog" in own, "data-aim" in own) == (True, True)
        assert ("hillfog" in watched, "data-aim" in watched) == (True, False)
        with pytest.raises(InputError, match="cannot name a file's path"):
            table(ground="grounds/../diary.txt")
