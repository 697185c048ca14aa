"""What a message looks an earlier one up by. Once no later message has a cue, all that is filed under it can go.

A cue is the `hash` of a key. Two that collide only keep each other for longer.
"""

from collections.abc import Hashable

from inspector.audit.rebuild.reading import call_values
from inspector.audit.rebuild.stream.marks import folded, marks_of
from inspector.audit.rebuild.stream.strands import CallKey, Sighting
from inspector.audit.setting import Setting
from inspector.logs.calls import ToolCall

Cue = int


def cues_of(seen: Sighting, setting: Setting) -> list[Cue]:
    """Every key under which the stream may file this message, or search on its behalf."""
    said, entry, run, scope = seen.envelope, seen.entry, seen.origin.run, seen.entry.scope
    words: list[Hashable] = [said.id, said.re, said.undoes, said.item, said.sender, said.receiver]
    words += marks_of(seen)
    if call := entry.logged.call:
        words.append(call_key(seen, call, setting))
    keys: list[Hashable] = [(run, scope, word) for word in words]
    keys += (run, scope), copy_key(seen)
    if entry.chain is not None:
        keys += (run, entry.chain, scope), (run, entry.chain, None)
    return list(map(hash, keys))


def call_key(seen: Sighting, call: ToolCall, setting: Setting) -> CallKey:
    use, item = setting.toolbox.use(call), None
    if use.profile and (value := call_values(call, call.arguments or {}, use.profile).get("item")):
        item = folded(str(value))
    return CallKey(seen.entry.logged.trace, use.ask, item)


def copy_key(seen: Sighting) -> tuple[int, str]:
    """An export may end before a call's result, so that is no part of what makes it the same call."""
    call = seen.entry.logged.call
    return seen.origin.run, f"{call.id} {call.name} {call.arguments}" if call else seen.entry.text
