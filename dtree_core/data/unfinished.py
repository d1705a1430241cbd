"""Recognise the categories that say that an outcome is still to come."""

import re

_UNFINISHED = re.compile(
    r"(still |loan )?(open|current|running|active|ongoing|pending|outstanding|issued|late"
    r"|in (progress|repayment|grace period|review)|under (way|review)|undecided|unresolved"
    r"|not yet( \w+)?|awaiting \w+|tbd|en (cours|attente)|ouverte?|acti(f|ve)"
    r"|offen|laufend|aktiv|ausstehend)( ?\(.*\))?"
)


def says_unfinished(state: object) -> bool:
    return bool(_UNFINISHED.fullmatch(re.sub(r"[\s_-]+", " ", str(state)).strip().lower()))
