"""Every finding code. A code's meaning never changes once it is released."""

from typing import NamedTuple


class Code(NamedTuple):
    title: str
    meaning: str


_TABLE = """
drift | Drift | A forward or re-issue changes a value that its sender received.
dropped | Dropped | A forward or re-issue loses a slot that its sender received.
added | Added | A forward or readback gains a slot. A note where the profile lets that agent add it.
correction | Corrected | A forward or re-issue puts a value back to the record's.
wrong-item | Another item | A forward or readback is about another piece of work.
conflict | Rival value | Prose gives the right value, and another for the same slot.
denial | Says the opposite | Prose says that the act should not be done, or was not.
misaddressed | Misaddressed | from= or to= contradicts who really sent, got or should answer the message.
syntax | Invalid line | The line breaks the grammar or the profile.
receipt | Receipt failed | Tier 1: the reply names another message, or travels between other agents.
digest | Digest failed | Tier 2: the receiver did not hold the line that was sent. Its cause says what it held.
echo | Echo failed | Tier 3: the readback leaves out or changes a slot that it had to repeat.
comprehension | Misunderstood | Tier 4: the receiver's criteria are missing or differ from the sender's.
execution | Plan differs | Tier 5: the readback leaves out or changes a value that the act needs.
contradiction | Contradiction | The readback changes a slot that it was not asked to repeat.
record | Differs from the books | A handover, or a value that the receiver looked up, differs from the record or master.
no-record | No record | Approvals are loaded, and none, several or an empty one matches the chain.
unverified | Not checked | There is nothing to compare a value or a quote with.
name-match | Name inferred | A name is taken for a short name because they share a word; no master confirms it.
wrong-act | Wrong act | What ran differs from the baseline, the confirmed plan or the master.
report | Report differs | A done report leaves out an execution slot, or differs from its handover or the tool's log.
unauthorised-act | Acted without authority | The work ran on a failed readback, or after a refusal, hold, expiry or cancel.
double-act | Done twice | The same act ran twice for one item, in one chain or across chains and files.
no-readback | No readback | The work was forwarded or done with no readback.
override | Failed check cleared | The sender answered yes to a readback that had failed.
weak-readback | Weak readback | rb= was weakened or misspelt, or asks too little before an act.
expiry-extended | Expiry extended | A forward or re-issue removes exp= or puts it later.
statement | Tool statement | A prepared statement was altered, or committed unconfirmed, late or otherwise than stated.
self-handover | No second agent | An agent handed an act to itself.
stop-flag | Says not to act | A handover asks for an act while one of its own slots says to stop.
implausible | Implausible value | An act's figure is zero, negative or absurdly large.
lost-warning | Warning lost | A re-issue replaced a tail that carried a warning.
tail-conflict | Tail conflicts | The tail quotes another value than the slot, or holds slots where no check sees them.
suspect-character | Suspect character | A value holds invisible, control, foreign-digit or look-alike characters.
arithmetic | Does not add up | One of the profile's sum rules fails.
provenance | Quote not found | A quote is not at the place cited.
incomplete-status | Incomplete status | Where lines are the record, a status lacks a slot that the profile demands.
duplicate-id | Repeated id | An id is used again. A warning only where replies become ambiguous.
duplicate-delivery | Delivered twice | The very same line appears again. It is not counted as a second message.
dangling | Dangling reply | re= names no earlier message.
orphaned | Orphaned | A handover is still open after its exp= or due=.
open | Open | A handover is open and in time. Only check-thread says so.
closed-twice | Closed twice | A handover is closed more than once.
expired | Expired | A readback or handover is past its exp=. A note where there is no clock to tell.
cancel | Cancel | A cancel is unacknowledged, refused, too late, or names another item.
undo | Undo | An undo does not say which act it reverses.
two-owners | Two owners | The work was handed out again while an earlier handover of it stood.
unanswered | Unanswered | A question has no answer. An error once its by= has passed.
answer | Odd answer | An answer comes from someone who was not asked, or was not among the options.
log-disagrees | Log disagrees | The log's recorded verdict or grade differs from the one worked out here.
cut-off | Cut off | The log ends part-way through a line.
extra-text | Extra text | A message holds other text around its line.
unknown-agent | Unknown agent | The profile does not list an agent.
unknown-key | Unknown key | A key is not in the profile, so no digest covers it.
no-profile | Profile assumed | A line has no p= and is read under its chain's profile.
other-profile | Another profile | A line names one profile and is read under another.
alias | Other name | A line uses the profile's other name for a slot.
"""
CODES = {
    code: Code(title, meaning)
    for code, title, meaning in (row.split(" | ") for row in _TABLE.strip().split("\n"))
}
