"""Made-up identifiers, names and labels: written as the real ones are, and equal to none of them."""

from synthwidget.synthesis.made_up.issuer import Issuer, Stock, fingerprints

__all__ = ["Issuer", "Stock", "fingerprints"]
