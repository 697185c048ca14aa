"""Where a message was seen, in words."""

from collections import Counter
from collections.abc import Iterable

from inspector.audit.model import Chain, Message
from inspector.logs.entry import Place
from inspector.views.plain import short_name


def places_of(chain: Chain, message: Message) -> list[Place]:
    """Its own place, and then its copies'."""
    return [chain.origin(message), *message.entry.copies]


def whereabouts(chain: Chain) -> list[str]:
    """For each message, such as `desk.log, line 4; also payer.log, line 9`. Files that share a name get paths."""
    seen = [places_of(chain, message) for message in chain.messages]
    names = {source: short_name(source) for source in {place.source for places in seen for place in places}}
    uses = Counter(names.values())
    names = {source: name if uses[name] == 1 else source for source, name in names.items()}
    return [
        spelled_out((Place(names[source], line) for source, line in places), "; also ") for places in seen
    ]


def spelled_out(places: Iterable[Place], joint: str = "; ") -> str:
    return joint.join(f"{source}, line {line:,}" if line else source for source, line in places)
