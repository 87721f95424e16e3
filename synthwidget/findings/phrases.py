"""Numbers and lists as they read in a sentence."""

from collections.abc import Sequence


def percent(share: float, digits: int = 0) -> str:
    """A share with enough digits that a little is not written as none, nor most as all."""
    while (
        0 < share < 1 and digits < 4 and min(share * (0.1 if digits == 0 else 1), 1 - share) * 10 ** (digits + 2) < 0.95
    ):
        digits += 1
    return f"{share:.{digits}%}" if 0 < share < 1 else f"{share:.0%}"


def shares(synthetic: float, original: float, rows: str) -> str:
    """Two shares, with a digit more where they are within two points and would otherwise look alike."""
    digits = int(abs(synthetic - original) < 0.02)
    return f"in {percent(synthetic, digits)} of synthetic {rows} and {percent(original, digits)} of original {rows}"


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
