"""The refusals of a whole file that the readers of several formats share."""

from playbench.core.errors import InputError


def not_a_spreadsheet(source: str) -> InputError:
    return InputError(f"{source} is not a spreadsheet that can be read. Save it as .xlsx, .ods or .csv.")


def locked(source: str) -> InputError:
    return InputError(f"{source} is protected by a password. Save a copy without one.")
