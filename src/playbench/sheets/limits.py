"""How large a workbook may be. Each limit is checked before the memory is spent."""

from playbench.core.errors import InputError

MEGABYTE = 1_000_000
MOST_FILE_BYTES = 50 * MEGABYTE
MOST_UNPACKED_BYTES = 200 * MEGABYTE
MOST_CELLS = 1_000_000
MOST_COPIES = 100_000


def check_file_size(size: int, source: str) -> None:
    if size > MOST_FILE_BYTES:
        raise InputError(
            f"{source} is larger than the limit of {MOST_FILE_BYTES // MEGABYTE} MB. "
            "Keep pictures and results in another file."
        )


def check_cells(cells: int, place: str) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"{place} takes the workbook past the limit of {MOST_CELLS:,} cells, counted from A1 to each "
            "sheet's last filled row and column. Delete stray cells, and sheets that the game does not read."
        )
