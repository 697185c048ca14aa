"""What keeps an act's line from being issued, whoever approves, and which account it must go to."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.audit.model import Chain
from inspector.audit.rebuild.comparing import Comparer
from inspector.audit.roles import roles_of
from inspector.books.books import Books
from inspector.books.standing import bars
from inspector.values.characters import visible
from inspector.values.slots import Value, as_decimal, spell
from inspector.views.plain import plain_value, short_name


class Barrier(NamedTuple):
    name: str  # for a list
    sentence: str
    remedy: str  # finishes "It waits for …"
    is_certain: bool = True
    is_pending: bool = False

    @property
    def is_passing(self) -> bool:
        """Whether it is a lack that later books may make good, as opposed to a no."""
        return self.is_pending or not self.is_certain


class BooksView:
    """The books' word on work that has not run."""

    def __init__(self, chain: Chain, books: Books) -> None:
        self._chain, self._books, self._comparer = chain, books, Comparer(chain, books)
        self._roles = roles_of(chain.profile, chain.baseline.get("ask"))
        is_due = chain.is_act and not (chain.ran or chain.acts)
        self._master = chain.profile.guide.ask(chain.baseline.get("ask")).master if is_due else {}
        self.on_file = self._on_file()
        found = (*self._of_gaps(), *self._of_record(), *self._of_master()) if is_due else ()
        self.barriers = [barrier._replace(sentence=visible(barrier.sentence)) for barrier in found]

    def _on_file(self) -> dict[str, Value]:
        """The master's values in the place of those that it denies."""
        chain, found = self._chain, {}
        for key, column in self._master.items():
            if key == column and key in chain.baseline and key not in chain.from_record:
                verdict = self._comparer.master(chain.baseline, key, chain.baseline[key])
                if verdict.objection and verdict.on_file is not None:
                    found[key] = verdict.on_file
        return found

    @property
    def change(self) -> tuple[Value | None, Value | None] | None:
        """The account on file and the one that would replace it, if the act is such a change."""
        chain, roles = self._chain, self._roles
        if not (roles.former and self._master):
            return None
        party, new = chain.baseline.get(roles.party), chain.baseline.get(roles.account)
        row, _ = self._books.judge(chain.profile, party or "", roles.account, new or "", chain.day)
        return row.values[roles.account] if row else None, new

    @property
    def vouched(self) -> list[str]:
        """The slots whose value the master confirms."""
        baseline = self._chain.baseline
        return [
            key
            for key in self._master
            if key in baseline and self._comparer.master(baseline, key, baseline[key]).vouches
        ]

    @property
    def is_account_unchecked(self) -> bool:
        chain, key = self._chain, self._roles.account
        return (
            self._master.get(key) == key
            and key in chain.baseline
            and key not in (*chain.from_record, *self.vouched)
        )

    def _of_gaps(self) -> Iterator[Barrier]:
        """A book that was given, and could not be used at all, may have spoken against the act."""
        for gap in self._books.gaps:
            if gap.profile == self._chain.profile.name and gap.slot is None:
                sentence = f"It is not checked against {gap.book}: {gap.reason}"
                yield Barrier("A book cannot be read", sentence, "a book that can be read", False)

    def _of_record(self) -> Iterator[Barrier]:
        chain, record = self._chain, self._chain.record
        if record:
            for bar in bars(record, chain.profile, chain.baseline, False, chain.clock):
                yield Barrier(
                    bar.name,
                    f"Its record ({short_name(record.origin)}) {bar.words}.",
                    "books that approve it",
                    bar.certain,
                    record.is_pending,
                )
            for key, reason in record.unreadable.items():
                sentence = f"The approval's {chain.profile.noun(key)} cannot be read: {reason}"
                yield Barrier("Books in doubt", sentence, "that cell to be put right", False)
        elif chain.candidates is not None and self._roles.moves_sum:
            if chain.candidates[1:]:
                sentence = "The books have several rows that could be this one."
                yield Barrier("Books in doubt", sentence, "books that list it once", False)
            else:
                yield Barrier("Not in the books", "The books do not list it.", "books that list it", False)
        figure = as_decimal(chain.baseline.get(self._roles.sum))
        if self._roles.moves_sum and figure is not None and figure <= 0 and not (record and record.is_credit):
            yield Barrier(
                "Nothing to pay", f"Its sum is {figure:,f}, so there is nothing to pay.", "a sum above nought"
            )

    def _of_master(self) -> Iterator[Barrier]:
        chain, profile, key = self._chain, self._chain.profile, self._roles.party
        party, remedy = chain.baseline.get(key), "the master list to be put right"
        if not self._master or party is None:
            return
        name = plain_value(profile, key, party)
        names = (party, *(chain.record.names if chain.record else ()))
        if self._books.master and not any(self._books.rows_of(profile, each) for each in names):
            yield Barrier(
                f"{profile.label(key)} not on the list",
                f"The {profile.noun(key)} {spell(party)} is not in the master.",
                remedy,
                False,
            )
            return
        for slot, column in self._master.items():
            if slot != column or slot not in chain.baseline or slot in self.on_file:
                continue
            verdict, noun = (
                self._comparer.master(chain.baseline, slot, chain.baseline[slot]),
                profile.noun(slot),
            )
            if verdict.objection:
                sentence = f"The {noun} {profile.readable(slot, chain.baseline[slot])} {verdict.objection}."
                yield Barrier(f"Not the {noun} on file", sentence, remedy)
            elif self._books.master and not verdict.vouches and slot not in chain.from_record:
                yield Barrier(
                    f"No {noun} on file", f"The master list has no {noun} in force for {name}.", remedy, False
                )
