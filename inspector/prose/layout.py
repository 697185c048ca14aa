"""Structure first: a message as sentences, table cells and labelled values, each with its place in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.values.days import MONTH

# Every replacement keeps the length, so that a place in the plain text is the same place in the message.
_PLAIN = str.maketrans("*`\t\r\u00a0\u202f\u2009\u2010\u2011−’‘“”", "       ---''\"\"")
_QUOTE_MARKS = re.compile(r"(?: {0,8}>)+")
_BULLET = re.compile(r" *(?:[-+•·▪]|#{1,6}|\d{1,2}[.)]|\[[ x]\]) +")
_LABEL = re.compile(r" *([^\W\d][^\d:=.,;!?|\"{}<>–—]{0,39}?\.?) *(?::(?!//)|=| [-–—] ) *")
_PAIR = re.compile(
    r"""["'](?P<key>[\w .-]{1,40})["'] ?: {0,8}(?P<value>"[^"]{0,400}"|'[^']{0,400}'|[\w.+-]{1,60})"""
    r"""|\b(?P<name>[^\W\d]\w{0,39})=(?P<argument>"[^"]{0,400}"|'[^']{0,400}'|(?:[^\s,;)&]|,(?=\d)){1,80})"""
    r"""|<(?P<tag>\w{1,40})(?: [^<>]{0,80})?>(?P<content>[^<>]{1,400})</(?P=tag)>"""
)
_RULE = re.compile(r"[ |:+-]*")
_EARLIER_MAIL = re.compile(
    r"[ -]*(?:original message|forwarded message|begin forwarded message:|on .{5,120} wrote:)[ -]*", re.I
)
_SIGN_OFF = re.compile(
    r" *(?:--|(?:many |kind |best )?(?:thanks|regards|wishes|cheers|best|sincerely),?) *", re.I
)
_FULL_STOP = re.compile(rf"(?<=[.!?]) +(?=\S)(?:(?<!\d\. )|(?<=[\w-]\d\d\. )|(?!{MONTH}\b))", re.I)
_SHORTENED = re.compile(
    r"\b(?:(?:nos?|nr|ref|inv|acct?|incl?|excl?|approx|appr|amt|ca|mrs?|ms|dr|st|vs|[a-z]|jan|feb|mar|apr|aug|sept?"
    r"|oct|nov|dec|ltd|corp|co))\.$",
    re.I,
)
_CAPITALISED = re.compile(r"[A-Z](?:[a-z]| )")
# Under these headings, each row of a table is a label and its value.
_LISTS = frozenset(("", "field", "key", "label", "item", "line", "value", "detail", "details", "description"))
_ENVELOPE = frozenset(("from", "to", "cc", "bcc", "reply-to", "subject", "re", "date", "sent"))


class Passage(NamedTuple):
    """A sentence, a cell or a labelled value."""

    start: int
    text: str
    label: str = ""
    value_at: int = 0  # where the text goes on after its label; 0 where the label is a column's heading
    group: int = 0  # shared by the cells of a row, and by the fields of an object or list
    quoted: bool = False
    margin: bool = False  # in the heading or signature of a mail

    @property
    def value(self) -> str:
        return self.text[self.value_at :].strip(" \"'{[")


class _Row(NamedTuple):
    start: int
    text: str  # with its quote marks and bullet blanked
    quoted: bool
    opens: bool  # it cannot be the rest of the row above


def passages(text: str) -> list[Passage]:
    return _Splitter(list(_unwrapped(_rows(text)))).split()


def _rows(text: str) -> Iterator[_Row]:
    start, earlier_mail = 0, False
    for written, line in zip(text.split("\n"), text.translate(_PLAIN).split("\n"), strict=True):
        marks = _QUOTE_MARKS.match(line)
        skip = marks.end() if marks else 0
        if bullet := _BULLET.match(line, skip):
            skip = bullet.end()
        body = line[skip:].strip()
        if _EARLIER_MAIL.fullmatch(body):
            earlier_mail, skip = not marks and not body.endswith("wrote:"), len(line)
        opens = bool(bullet) or written[skip:].lstrip()[:1] in '*|"{}<' or _is_field(body)
        yield _Row(start, " " * skip + line[skip:], bool(marks) or earlier_mail, opens)
        start += len(line) + 1


def _is_field(line: str) -> bool:
    return _LABEL.match(line) is not None or _SIGN_OFF.fullmatch(line) is not None


def _unwrapped(rows: Iterator[_Row]) -> Iterator[_Row]:
    held: list[_Row] = []
    for row in rows:
        if held and not _continues(held[-1], row):
            yield held[0]._replace(text=" ".join(part.text for part in held))
            held = []
        held.append(row)
    if held:
        yield held[0]._replace(text=" ".join(part.text for part in held))


def _continues(above: _Row, row: _Row) -> bool:
    last = above.text.strip()
    if row.opens or row.quoted != above.quoted or not last or last[-1] in "|}" or _SIGN_OFF.fullmatch(last):
        return False
    return not above.opens or last[-1] == ":" or len(last) > 55


class _Splitter:
    def __init__(self, rows: list[_Row]) -> None:
        self._rows = rows
        self._found: list[Passage] = []
        self._group = 0
        self._labels: set[str] = set()  # of the current group
        self._headings: list[str] = []
        self._signed = False

    def split(self) -> list[Passage]:
        for at, row in enumerate(self._rows):
            body = row.text.strip()
            if not body:
                self._headings, self._signed = [], False
                self._next_group()
            elif body.startswith("|") or (body.count("|") > 1 and (self._headings or self._is_rule(at + 1))):
                self._table_row(row, self._is_rule(at + 1))
            elif _SIGN_OFF.fullmatch(body):
                self._signed = True
            else:
                self._line(row, self._signed or self._is_heading(at))
        return self._found

    def _is_rule(self, at: int) -> bool:
        return at < len(self._rows) and "-" in (text := self._rows[at].text) and bool(_RULE.fullmatch(text))

    def _label_of(self, at: int) -> str:
        found = _LABEL.match(self._rows[at].text) if 0 <= at < len(self._rows) else None
        return found[1].lower() if found else ""

    def _is_heading(self, at: int) -> bool:
        """`Date:` and `To:` head a mail only where they open the text or stand with their kind."""
        label = self._label_of(at)
        if label not in _ENVELOPE or label in ("subject", "re"):
            return False
        beside = {self._label_of(at - 1), self._label_of(at + 1)}
        if label == "to":
            return "from" in beside
        if label in ("date", "sent"):
            return at == 0 or (not beside.isdisjoint(_ENVELOPE) and beside <= {*_ENVELOPE, "", "deadline"})
        return True

    def _next_group(self) -> None:
        self._group += 1
        self._labels = set()

    def _add(self, passage: Passage) -> None:
        if not passage.label or not self._labels or passage.label in self._labels:
            self._next_group()
        if passage.label:
            self._labels.add(passage.label)
        self._found.append(Passage(*passage[:4], self._group, *passage[5:]))

    def _table_row(self, row: _Row, is_heading: bool) -> None:
        if _RULE.fullmatch(row.text):
            return
        cells = list(re.finditer(r"[^|]+", row.text.rstrip()))
        cells = cells[1:] if row.text[0] == " " and not cells[0][0].strip() else cells
        if is_heading and not any(map(str.isdigit, row.text)):
            self._headings = [cell[0].strip() for cell in cells]
        elif len(cells) == 2 and (not self._headings or _LISTS.intersection(map(str.lower, self._headings))):
            label, value = cells[0][0], cells[1][0]
            start = row.start + cells[0].start()
            self._add(Passage(start, f"{label}:{value}", label.strip(), len(label) + 1, 0, row.quoted))
        else:
            self._next_group()
            for at, cell in enumerate(cells):
                heading = self._headings[at] if at < len(self._headings) else ""
                self._found.append(
                    Passage(row.start + cell.start(), cell[0], heading, 0, self._group, row.quoted)
                )

    def _line(self, row: _Row, margin: bool) -> None:
        text, done = row.text, 0
        for pair in _PAIR.finditer(text) if any(sign in text for sign in "\"'=<") else ():
            self._sentences(row, done, pair.start(), margin)
            label, value = next((pair[k], v) for k, v in _PAIRS if pair[k])
            at = pair.start(value) - pair.start()
            plain = f"{label[: at - 1]:<{at - 1}}:{pair[value]}"
            self._add(Passage(row.start + pair.start(), plain, label, at, 0, row.quoted))
            done = pair.end()
        self._sentences(row, done, len(text), margin)

    def _sentences(self, row: _Row, start: int, end: int, margin: bool) -> None:
        text = row.text
        stops = [stop for stop in _FULL_STOP.finditer(text, start, end) if _ends_sentence(text, stop)]
        for last, following in [*(stop.span() for stop in stops), (end, end)]:
            sentence = text[start:last]
            if sentence.strip(" ,;:(){}[]"):
                label = _LABEL.match(sentence)
                name, at = (label[1], label.end()) if label and "{" not in sentence else ("", 0)
                self._add(Passage(row.start + start, sentence, name, at, 0, row.quoted, margin))
            start = following


_PAIRS = (("key", "value"), ("name", "argument"), ("tag", "content"))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    shortened = _SHORTENED.search(text, max(0, stop.start() - 8), stop.start())
    return not shortened or _CAPITALISED.match(text, stop.end()) is not None
