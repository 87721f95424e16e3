"""Tables for the tests of what is shown and shared."""

import base64
import gzip
import re
from functools import cache

import numpy as np
import pandas as pd
from orders import orders
from trials import trial

import synthwidget as sw
from synthwidget import demo

TABS = ["Overview", "Heatmap", "Distributions", "Clusters", "Utility", "Similarity", "Likelihood"]
MARKERS = ["Zanzibar-Quux", "only.me@example.org", "987654321", "987,654,321"]
HOSTILE = [
    "<img src=x onerror=window.hacked=1>",
    "</script><script>window.hacked=1</script>",
    "$$x^2$$",
    "@{count} $index",
    "שלום עולם (1)",
    "long" * 75,
]


def marked():
    """Demo tables that share one row with a unique label, an e-mail address and an extreme number."""
    original, synthetic = demo.tables(600)
    original.loc[0, ["region", "customer_id", "income"]] = [MARKERS[0], MARKERS[1], int(MARKERS[2])]
    synthetic.iloc[0] = original.iloc[0]
    return original, synthetic


def hostile():
    """Every awkward text as a column name and as a label. The tables differ, so findings quote them."""
    random = np.random.default_rng(0)

    def table(shares):
        return pd.DataFrame({name: random.choice(HOSTILE, 400, p=shares) for name in HOSTILE})

    return table(None), table([0.5, 0.1, 0.1, 0.1, 0.1, 0.1])


def generators():
    """An original, with an honest table, a shuffled one and a copy."""
    original, honest = demo.tables(500)[0], demo.tables(500, seed=1)[0]
    original, honest = (table.drop(columns="customer_id") for table in (original, honest))
    random = np.random.default_rng(0)
    shuffled = honest.apply(lambda column: random.permutation(column))
    return original, {"copy": original.copy(), "shuffled": shuffled, "honest": honest}


def visits(patients=300):
    """The demo's visits. One original patient has a label and a weight of their own in every row."""
    original, synthetic = demo.visits(patients)
    longest = original["patient_id"] == original["patient_id"].mode()[0]
    original.loc[longest, ["patient_id", "treatment", "weight"]] = [MARKERS[1], MARKERS[0], int(MARKERS[2])]
    return original, synthetic


def shop(rows=1500, seed=0):
    """Customers. In the synthetic table spend has lost its tie to income, and the young leave far too often."""
    random = np.random.default_rng(seed)
    countries = [*(f"c{number:02}" for number in range(24)), "Italy"]

    def table(faulty):
        age, income = random.integers(18, 70, rows), random.normal(50, 10, rows)
        frame = {
            "age": np.append(17, age[1:]),
            "country": random.choice(countries, rows, p=[*[0.15] * 3, *[0.54 / 21] * 21, 0.01]),
            "plan": random.choice(["Basic", "Plus"], rows),
            "income": income.round(2),
            "spend": ((random.permutation(income) if faulty else income) + random.normal(0, 6, rows)).round(2),
            "left": random.random(rows) < np.where(faulty & (age < 35), 0.8, 0.2),
            "seen": pd.Timestamp("2021", tz="America/New_York") + pd.to_timedelta(random.integers(0, 3e7, rows), "s"),
        }
        return pd.DataFrame(frame)

    return table(False), table(True)


def wide(columns=100, rows=300):
    """Independent numbers, but for a relation between the last two columns that only the original has."""
    random = np.random.default_rng(0)
    names = [f"measure_{number:03}" for number in range(columns)]
    original, synthetic = (pd.DataFrame(random.normal(size=(rows, columns)), columns=names) for _ in range(2))
    original[names[-1]] = original[names[-2]] + random.normal(0, 0.1, rows)
    return original, synthetic


def content_text(html):
    """The payloads inside an exported file, decompressed."""
    return gzip.decompress(base64.b64decode(re.search(r'id="sw-content">([^<]*)', html)[1])).decode()


@cache
def islanders():
    """A Report on a synthetic table in which the islands' customers are real, and nobody else is."""
    original, fresh = demo.tables(1500)[0], demo.tables(1500, seed=1)[0]
    synthetic = pd.concat([original[original["region"] == "Islands"], fresh[fresh["region"] != "Islands"]])
    return sw.compare(
        original,
        synthetic.assign(customer_id="S" + pd.RangeIndex(len(synthetic)).astype(str)),
        holdout=demo.holdout(1500),
    )


FORMULA = "score ~ treat + bs(age, df=3) + C(site) + days + event"


@cache
def erased():
    """A Report on a trial without its treatment effect. One site is rare, and one analysis is mistyped."""
    original, synthetic = trial(2000, 1, effect=0.6), trial(2000, 2, effect=0)
    original.loc[:1, "site"] = "zanadu"
    return sw.compare(original, synthetic, analysis=[FORMULA, "score ~ tret"])


@cache
def overcharged():
    """A Report on orders of which a tenth have a wrong total, with a declared rule that real ones break too."""
    synthetic = orders(600, 2)
    synthetic.loc[:59, "total"] += 5
    return sw.compare(orders(600, 1), synthetic, rules=["quantity <= 38"])
