"""A result as a heading, tables and remarks, worded once for the terminal and for the notebook."""

from playbench.bots.spec import titled
from playbench.core.text import counted
from playbench.playtest.result import Frequencies, Result, Standing, Statistic
from playbench.terminal import Bar, Table

_MOST_TEXTS_SHOWN = 10


def heading(result: Result) -> str:
    path = "compiled" if result.compiled else "plain"
    return f"{result.game}: {counted(result.games, 'game')}, seed {result.seed}, {result.elapsed_s:.1f} s, {path}"


def tables(result: Result) -> list[Table]:
    if result.games == result.failed:
        return []
    ties = f"{result.tie_share:.1%} of games were tied; tied rivals split the win." if result.tie_share else ""
    found = [_standings("Seat", result.seats, ties)]
    if result.rotate:
        found.append(_standings("Entrant", result.bots, "Each bot took every seat in turn."))
    numbers = {name: figures for name, figures in result.stats.items() if isinstance(figures, Statistic)}
    found += [_numbers(numbers)] if numbers else []
    return found + [_texts(name, texts) for name, texts in result.stats.items() if isinstance(texts, Frequencies)]


def remarks(result: Result) -> list[str]:
    finished = counted(result.games - result.failed, "game")
    found = [] if result.complete else ["The run was stopped early. These are its results so far."]
    if 0 < result.failed < result.games:
        found.append(f"The figures cover the {finished} that finished, which may not be typical of the rest.")
    return found


def _standings(title: str, standings: list[Standing], remark: str) -> Table:
    rows: list[list[str | Bar]] = [
        [
            str(number),
            titled(one.bot, one.oracle),
            f"{one.win_share:.1%}",
            f"{one.interval[0]:.1%} to {one.interval[1]:.1%}",
            f"{one.mean_score:,.2f}",
            Bar(one.win_share),
        ]
        for number, one in enumerate(standings)
    ]
    return Table([title, "Bot", "Wins", "95% interval", "Mean score", ""], rows, 2, remark)


def _numbers(stats: dict[str, Statistic]) -> Table:
    shares = next(iter(stats.values())).percentiles
    rows: list[list[str | Bar]] = [
        [
            name + "*" * (figures.by_seat is not None),
            _figure(figures.mean),
            f"{figures.positive_at:.0%}",
            *("~" * (figures.percentile_error > 0) + _figure(value) for value in figures.percentiles.values()),
        ]
        for name, figures in stats.items()
    ]
    remark = "* For each player."
    if worst := max(figures.percentile_error for figures in stats.values()):
        remark += f" ~ To within {worst:.2g} of its size."
    names = [{0: "Min", 0.5: "Median", 1: "Max"}.get(share, f"{100 * share:g}%") for share in shares]
    return Table(["Statistic", "Mean", "Zero or less", *names], rows, remark=remark)


def _texts(name: str, texts: Frequencies) -> Table:
    shares = list(texts.frequencies.items())
    rows: list[list[str | Bar]] = [[text, f"{share:.1%}", Bar(share)] for text, share in shares[:_MOST_TEXTS_SHOWN]]
    rest = shares[_MOST_TEXTS_SHOWN:]
    remark = f"{counted(len(rest), 'other')} make up {sum(share for _, share in rest):.1%}." if rest else ""
    return Table([name, "Share", ""], rows, remark=remark if shares else "Too many different texts to count.")


def _figure(number: float) -> str:
    if isinstance(number, int):
        return f"{number:,}" if abs(number) < 1e12 else f"{number:.3g}"
    return f"{number:,.2f}" if number == 0 or 0.1 <= abs(number) < 1e12 else f"{number:.3g}"
