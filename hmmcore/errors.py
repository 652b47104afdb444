"""The one exception that users are meant to see."""


class DataError(ValueError):
    """The data or a setting cannot be used. The message names the cause, and the row where there is one."""


def require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise DataError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def require_whole(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, if it is a whole number from `low` to `high`."""
    if not hasattr(value, "__index__") or not low <= value.__index__() <= high:
        raise DataError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return value.__index__()
