"""What a name field offers while the user types."""

from dataclasses import dataclass

from famtag.services.resolve import name_key, namesakes
from famtag.services.review.names import with_surnames
from famtag.services.review.people import Card, cards, page_of_people
from famtag.services.review.person import shared_photos
from famtag.store.library import Db

MOST_PEOPLE, MOST_SURNAMES = 6, 3


@dataclass(frozen=True)
class Completion:
    people: list[Card]
    names: list[str]  # new ones
    meant: Card | None  # who the typed name stands for, unless the user chooses otherwise


def complete(db: Db, typed: str, about: Card | None) -> Completion:
    """`about` is the person being named. Someone who shares a photo with them is a namesake, and is never `meant`."""
    if not typed.strip():
        return Completion([], [], None)
    found = cards(db, namesakes(db, typed))
    found |= {card.number: card for card in page_of_people(db, "everyone", typed, None, MOST_PEOPLE)}
    people = [card for card in found.values() if card != about][:MOST_PEOPLE]
    exact = [card for card in people if name_key(typed) in (name_key(card.called), card.id)]
    is_clear = len(exact) == 1 and not (about and shared_photos(db, about, exact[0], 1))
    names = [one for one in with_surnames(db, typed, MOST_SURNAMES) if all(one != card.name for card in people)]
    return Completion(people, names, exact[0] if is_clear else None)
