"""What a name field offers while the user types."""

from dataclasses import dataclass

from famtag.services.resolve import is_person_id, name_key, namesakes
from famtag.services.review.names import with_surnames
from famtag.services.review.people import Card, cards, page_of_people
from famtag.store.library import Db

MOST_PEOPLE, MOST_SURNAMES = 6, 3


@dataclass(frozen=True)
class Completion:
    people: list[Card]
    names: list[str]  # new ones
    meant: Card | None  # who the typed name stands for, unless the user chooses otherwise


def complete(db: Db, typed: str, about: Card | None) -> Completion:
    """`about` is the person being named. Names recur in a family, so a name alone never means a merge with them."""
    if not typed.strip():
        return Completion([], [], None)
    found = cards(db, namesakes(db, typed))
    found |= {card.number: card for card in page_of_people(db, "everyone", typed, None, MOST_PEOPLE)}
    people = [card for card in found.values() if card != about][:MOST_PEOPLE]
    exact = [card for card in people if name_key(typed) in (name_key(card.called), card.id)]
    is_clear = len(exact) == 1 and (about is None or is_person_id(typed))
    # Without an `about`, the name of someone in the list stands for them.
    names = [one for one in with_surnames(db, typed, MOST_SURNAMES) if about or all(one != it.name for it in people)]
    if exact and not typed.endswith(" "):  # the name is whole, so one step down leads to whoever has it
        names = []
    return Completion(people, names, exact[0] if is_clear else None)
