"""Numbers and lists as they read in a sentence."""

from collections.abc import Sequence


def percent(share: float, digits: int = 0) -> str:
    """A share with enough digits that a little is not written as none, nor most as all."""
    while (
        0 < share < 1 and digits < 4 and min(share * (0.1 if digits == 0 else 1), 1 - share) * 10 ** (digits + 2) < 0.95
    ):
        digits += 1
    return f"{share:.{digits}%}" if 0 < share < 1 else f"{share:.0%}"


def share_texts(first: float, second: float) -> tuple[str, str]:
    """Two shares, with a digit more where they are within two points and would otherwise look alike."""
    digits = int(abs(first - second) < 0.02)
    return percent(first, digits), percent(second, digits)


def shares(synthetic: float, original: float, rows: str) -> str:
    return "in {1} of synthetic {0} and {2} of original {0}".format(rows, *share_texts(synthetic, original))


def listing(names: Sequence[object], most: int = 4) -> str:
    texts = [str(name) for name in names]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return " and ".join([", ".join(texts[:-1]), texts[-1]] if len(texts) > 1 else texts)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def also_off(others: Sequence[object]) -> str:
    """A further sentence, with its leading space, on more columns that have the same fault."""
    return f" {listing(others)} {'is' if len(others) == 1 else 'are'} off in this respect too." if others else ""
