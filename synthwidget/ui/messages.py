"""What the front end and Python send each other."""

from typing import NotRequired, TypedDict

from synthwidget.ui.views.conditions import WhereJson
from synthwidget.ui.views.state import State
from synthwidget.ui.views.subject import By


class Request(TypedDict):
    """A view by name, of one table under one filter, by row unless it says otherwise.

    Without `targets` it has those that the subject was given. Only a request for an export has a `state`.
    """

    view: str
    generator: NotRequired[str | None]
    where: NotRequired[WhereJson]
    by: NotRequired[By]
    columns: NotRequired[list[str]]
    targets: NotRequired[list[str]]
    state: NotRequired[State]


class Reply(TypedDict):
    """A request with its payload, or its error, or the place of its bytes among the message's buffers."""

    request: Request
    data: NotRequired[object]
    error: NotRequired[str]
    buffer: NotRequired[int]
