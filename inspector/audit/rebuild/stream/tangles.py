"""Chains that may turn out to be one. That is settled only when no message can come for any of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from inspector.audit.model import Remark
from inspector.audit.rebuild.stream.strands import Strand
from inspector.logs.entry import Place


class Stray(NamedTuple):
    """A handover of an item that nobody handed its sender, who holds other work."""

    strand: Strand
    hosts: list[Strand]


class Tangles:
    def __init__(self) -> None:
        self.strays: list[Stray] = []
        self.upstream: dict[Strand, Strand] = {}  # the chain that one turned out to go on with

    def links(self) -> dict[Strand, list[Strand]]:
        """Each chain in a tangle, and those that it is tied to."""
        links: dict[Strand, list[Strand]] = defaultdict(list)
        for strand, hosts in (*self.strays, *((guest, [host]) for guest, host in self.upstream.items())):
            links[strand] += hosts
            for host in hosts:
                links[host].append(strand)
        return links

    def settle(self, strands: Collection[Strand]) -> list[list[Strand]]:
        """These chains as they are joined, each host first. They must be whole tangles."""
        hosts = {guest: host for guest, host in self.upstream.items() if guest in strands}
        upstream = list(hosts)
        for stray in self.strays:
            if stray.strand in strands and stray.strand not in hosts and (host := _host_of(stray)):
                hosts[stray.strand] = host
        for guest in upstream:
            guest.in_doubt = True
            del self.upstream[guest]
        self.strays = [stray for stray in self.strays if stray.strand not in strands]
        families: dict[Strand, list[Strand]] = defaultdict(list)
        for guest in hosts:
            families[_last_host(guest, hosts)].append(guest)
        return [
            list(dict.fromkeys([strand, *families.get(strand, ())]))
            for strand in strands
            if strand in families or strand not in hosts
        ]


def tied_to(strands: Iterable[Strand], links: dict[Strand, list[Strand]]) -> set[Strand]:
    """These chains, and all that share a tangle with one."""
    found = set(strands)
    waiting = [strand for strand in links if strand in found]
    while waiting:
        fresh = set(links[waiting.pop()]) - found
        found |= fresh
        waiting += fresh
    return found


def _host_of(stray: Stray) -> Strand | None:
    """A stray joins the one chain that its sender never passed on. With several, each gets a warning."""
    strand = stray.strand
    sender = strand.first.sender if strand.first else None
    if strand.in_doubt and sender in strand.holders:
        return None  # it had been handed the item after all
    hosts = [host for host in stray.hosts if sender not in host.passed_on]
    hosts = [h for h in hosts if h.answered] or [h for h in hosts if not h.stopped] or hosts
    if len(hosts) == 1:
        return hosts[0]
    for host in hosts[-8:]:
        note = f"{sender} never passed {host.item} on, but sent {strand.item}, which nobody handed it."
        places: dict[Strand, Place | None] = {host: host.handed_at, strand: strand.opening.place}
        for each, place in places.items():
            each.remarks += (Remark(place or each.opening.place, "wrong-item", "warning", "value", note),)
    return None


def _last_host(strand: Strand, hosts: dict[Strand, Strand]) -> Strand:
    passed = set()
    while strand in hosts and strand not in passed:
        passed.add(strand)
        strand = hosts[strand]
    if strand in hosts:  # a ring, whose earliest chain takes the rest
        ring = [strand]
        while hosts[ring[-1]] is not strand:
            ring.append(hosts[ring[-1]])
        return min(ring, key=lambda each: each.members[0])
    return strand
