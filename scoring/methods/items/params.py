"""What a manager may state about the ratings. Every method that reads ratings takes these."""

from typing import Literal, Self

from pydantic import Field, model_validator

from scoring.methods.base import Params
from socialrec.datasets.event_types import Meaning

# Far beyond any scale, and small enough for single precision.
LARGEST = 1e12
HEAVIEST_EVENT = 100


class EventTypeParams(Params):
    meaning: Meaning
    weight: float = Field(1, ge=0, le=HEAVIEST_EVENT)


class RatingParams(Params):
    """What is left out is guessed from the data: see `Scale`."""

    rating_kind: Literal["ratings", "counts"] | None = Field(None, title="The numbers are")
    lowest_rating: float | None = Field(None, ge=-LARGEST, le=LARGEST, title="Lowest rating")
    highest_rating: float | None = Field(None, ge=-LARGEST, le=LARGEST, title="Highest rating")
    no_rating: float | None = Field(None, ge=-LARGEST, le=LARGEST, title="Value that means “no rating”")
    event_types: dict[str, EventTypeParams] = {}  # over the usual ones

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        low, high = self.lowest_rating, self.highest_rating
        if (low is None) != (high is None):
            raise ValueError("Give both the lowest and the highest rating, or neither")
        if low is not None and high is not None and low >= high:
            raise ValueError("The lowest rating must be below the highest")
        if low is not None and self.rating_kind == "counts":
            raise ValueError("Counts have no lowest and highest rating")
        return self
