"""The sizes past which input is refused, before memory grows."""

from hmmcore.errors import DataError

MAX_FILE_BYTES = 100_000_000
MAX_CELLS = 60_000_000
MAX_COLUMNS = 20_000
MAX_NUMBERS = 5_000_000
MAX_SYMBOLS = 20_000_000
MAX_ALPHABET = 1000
MAX_STATES = 20
MAX_STEPS_TIMES_STATES = 20_000_000


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise DataError(f"{count:,} {what} is over the limit of {limit:,}.")
