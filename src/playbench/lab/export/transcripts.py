"""The files of one run. Scripts read their columns by position, so none may be added."""

from collections.abc import Iterator, Mapping
from typing import Final

from playbench.hidden_rules.board import CORNERS
from playbench.lab.captive.logs import DETAILS
from playbench.lab.export.cells import Row, as_csv, stamp
from playbench.lab.play.episode import Episode
from playbench.lab.play.run import Run

_MOVES: Final = "#pid,episodeId,moveNo,timestamp,mover,objectId,y,x,by,bx,code"
_BOARDS: Final = "#playerId,episodeId,objectId,y,x,shape,color,objectType"
_GUESSES: Final = "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,guess,guessConfidence"
_CHAT: Final = "#mover,seriesNo,episodeNo,moveNo,timestamp,text"


def files_of(run: Run, stems: Mapping[str, str], has_guide_names: bool) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each file, which may be empty. `stems` has each player's name in paths."""
    name = stems[run.players[0].id]
    yield f"transcripts/{name}.transcripts.csv", as_csv(_MOVES + ",followed" * run.list.is_assisted, _moves(run))
    yield f"detailed-transcripts/{name}.detailed-transcripts.csv", as_csv(DETAILS, _details(run))
    yield f"boards/{name}.boards.csv", as_csv(_BOARDS, _boards(run))
    yield f"chats/{name}.chat.csv", as_csv(_CHAT, _chat(run))
    for role, player in enumerate(run.players):
        kind = f"{role}.bot-assist" if has_guide_names else f"bot-assist.{role}"
        yield f"bot-assist/{name}.{kind}.csv", as_csv(_MOVES, _suggestions(run, role))
        yield f"guesses/{stems[player.id]}.guesses.csv", as_csv(_GUESSES, _guesses(run, role))


def _moves(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        is_assisted = any(episode.terms.assistants[: len(run.players)])
        for one in episode.attempts:
            when = episode.deal.id, one.number, stamp(one.at), one.mover
            followed = [one.followed if is_assisted else None] * run.list.is_assisted
            yield run.players[0].id, *when, *_piece(episode, one.piece), *_corner(one.bucket), one.code, *followed


def _details(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        before, left = episode.deal.started, len(episode.pieces)
        for one in episode.attempts:
            left -= not one.code and one.bucket is not None
            when = one.number, stamp(one.at), one.mover, round(one.at - before, 3)
            what = episode.pieces[one.piece].look.name, *_piece(episode, one.piece), one.bucket, *_corner(one.bucket)
            yield *_place(run, episode, 0), *when, *what, one.code, left
            before = one.at


def _boards(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        for piece in [*(piece for piece in episode.pieces if piece not in episode.drops), *episode.drops]:
            look = episode.pieces[piece].look
            plain = ("null", "null") if look.image else (look.properties["shape"], look.properties["color"])
            yield run.players[0].id, episode.deal.id, *_piece(episode, piece), *plain, look.name


def _suggestions(run: Run, role: int) -> Iterator[Row]:
    """The labs' server writes 0 for `mover` and `code`. The true ones are in the table of advice."""
    for episode in run.episodes():
        for one in episode.suggestions[role]:
            when = episode.deal.id, one.number, stamp(one.at), 0
            yield run.players[0].id, *when, *_piece(episode, one.piece), *_corner(one.bucket), 0


def _guesses(run: Run, role: int) -> Iterator[Row]:
    for episode in run.episodes():
        yield from (
            (*_place(run, episode, role), one.text, one.confidence) for one in episode.guesses if one.role == role
        )


def _chat(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        for line in episode.chat:
            yield line.role, episode.deal.series, episode.deal.number, line.attempts, stamp(line.at), line.text


def _place(run: Run, episode: Episode, role: int) -> Row:
    deal = episode.deal
    return run.players[role].id, run.list.name, deal.series, episode.terms.rule_id, deal.number, deal.id


def _piece(episode: Episode, piece: int) -> Row:
    return piece, episode.pieces[piece].y, episode.pieces[piece].x


def _corner(bucket: int | None) -> Row:
    return (None, None) if bucket is None else CORNERS[bucket][::-1]
