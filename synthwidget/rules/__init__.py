"""What always holds among a table's columns. The checker tests these rules, and the generator keeps them."""

from synthwidget.rules.blocks import OneOf
from synthwidget.rules.declared import Declared, Unchecked, declare
from synthwidget.rules.digits import Digits
from synthwidget.rules.discovery import discover
from synthwidget.rules.expression import RuleError
from synthwidget.rules.history import OnePerStep, Rising, find_history_rules
from synthwidget.rules.mapping import Determined
from synthwidget.rules.order import Order, bounds, find_orders
from synthwidget.rules.partition import one_to_one, partition
from synthwidget.rules.rule import HIDDEN, Field, Rule, Scope, Values
from synthwidget.rules.sample import Sample, step_of

__all__ = [
    "HIDDEN",
    "Declared",
    "Determined",
    "Digits",
    "Field",
    "OneOf",
    "OnePerStep",
    "Order",
    "Rising",
    "Rule",
    "RuleError",
    "Sample",
    "Scope",
    "Unchecked",
    "Values",
    "bounds",
    "declare",
    "discover",
    "find_history_rules",
    "find_orders",
    "one_to_one",
    "partition",
    "step_of",
]
