"""The answers to a sign-up form, as Google Forms and Microsoft Forms save them: people with an address and no id."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from socialrec.datasets.choices import EMAIL_ID
from socialrec.datasets.files.names import match_columns, plain, table_named
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.importing.batches import Origin
from socialrec.datasets.importing.times import parse_times
from socialrec.datasets.tables import ADDRESS, tables

SIDE = "side"  # the attribute that says which sheet a person came from
# These four are matched with plain headers. Google calls the address that it collects the Username.
EMAIL = re.compile(r"email|^mail$|^username$|邮箱|邮件")
NAME = re.compile(r"(what(is|s)|please(enter|write))?(your)?(full|first(name)?andlast)?name\d?|(你的|您的)?姓名")
FIRST_NAME = re.compile(r"(what(is|s))?(your)?(first|given|fore)names?")
LAST_NAME = re.compile(r"(what(is|s))?(your)?(last|family|sur)name")
ANOTHER_PERSON = re.compile(
    r"manager|supervisor|parent|guardian|emergency|refer(ee|ence|rer)|partner|friend|(?<!what)['’]s"
)
SUBMITTED = ["timestamp", "completiontime", "submittedat", "时间戳记", "提交时间"]
BOOKKEEPING = [*SUBMITTED, "id", "starttime", "lastmodifiedtime"]
# Words of a sheet's title.
FILLER = re.compile(r"sign|ups?|signups?|forms?|responses?|registrations?|applications?|sheet|csv|xlsx")
SIDE_WORD = re.compile(r"(ment(or|ee)|tut(or|ee)|coach(ee|e)?|host|guest|newcomer)s?|buddies|(wo)?men|导师|学员")


def email_header(sheet: Sheet) -> str | None:
    """The column of people's own addresses, if the sheet has no other id. Microsoft's ID only numbers the answers."""
    is_microsofts = {"starttime", "completiontime"} <= set(map(plain, sheet.headers))
    if not sheet.has_header or (match_columns([tables()["users"].by_name["id"]], sheet.headers) and not is_microsofts):
        return None
    for header in sheet.headers:
        if EMAIL.search(plain(header)) and not ANOTHER_PERSON.search(header.lower()):
            filled = [cell for cell in sheet.sample[header].str.strip() if cell]
            if sheet.sample.empty or sum(bool(re.fullmatch(ADDRESS, cell)) for cell in filled) > len(filled) / 2:
                return header
    return None


def is_signup(sheet: Sheet) -> bool:
    """Whether a sheet that is named for no table is one. In a folder it may be a stray, unless it names a side."""
    if not email_header(sheet) or match_columns([tables()["ratings"].by_name["item"]], sheet.headers):
        return False
    return sheet.file.named_by_user or any(map(SIDE_WORD.fullmatch, _title_words(sheet)))


def signup_columns(sheet: Sheet, given: Mapping[str, str]) -> dict[str, str]:
    """The address, the name, and what the form itself added, which says nothing about a person."""
    email = email_header(sheet)
    email = next((header for header, name in given.items() if name == EMAIL_ID), email)
    if not email or "id" in given.values() or given.get(email, EMAIL_ID) != EMAIL_ID:
        return {}
    # A form that was open to anyone has these two columns all the same.
    unfilled = [
        header
        for header in sheet.headers
        if plain(header) in ("email", "name") and sheet.sample[header].isin(["", "anonymous"]).all()
    ]
    left_out = [header for header in sheet.headers if plain(header) in BOOKKEEPING] + unfilled * (len(sheet.sample) > 0)
    names = [header for header in sheet.headers if NAME.fullmatch(_asked(header)) and header not in left_out]
    named = dict.fromkeys(names[:1] if "name" not in given.values() else [], "name")
    return dict.fromkeys(left_out, "") | named | {email: EMAIL_ID}


def with_full_names(cells: pd.DataFrame) -> pd.DataFrame:
    first, last = ([name for name in cells if part.fullmatch(_asked(name))] for part in (FIRST_NAME, LAST_NAME))
    if "name" in cells or not (first and last):
        return cells
    parts = [cells[found[0]].str.strip() for found in (first, last)]
    return cells.assign(name=(parts[0] + " " + parts[1]).str.strip())


def in_order_of_submission(cells: pd.DataFrame, raw: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    """So that a second submission counts in a sheet that was sorted. Where the dates leave a doubt, the lower does."""
    header = next((header for header in raw if plain(header) in SUBMITTED), None)
    again = cells["id"].duplicated(keep=False)
    if header is None or not again.any():
        return cells
    orders = (True, False) if origin.day_first is None else (origin.day_first,)
    readings = [parse_times(raw[header].fillna("").str.strip(), Origin("", day_first=order)) for order in orders]
    fewest_unread = min(times.isna().sum() for times in readings)
    outcomes = [
        cells.loc[times.sort_values(kind="stable").index]
        for times in readings
        if times.isna().sum() == fewest_unread and times[again].notna().all()
    ]
    latest = {frozenset(rows.drop_duplicates("id", keep="last").index) for rows in outcomes}
    return outcomes[0] if len(latest) == 1 else cells


def sides_of(sheets: Sequence[Sheet]) -> list[str]:
    """For each sheet of one import, what its title says that the others' do not. A lone one must name a known side."""
    titles = [[] if table_named(" ".join(words)) else words for words in map(_title_words, sheets)]
    if len(titles) == 1:
        return [" ".join(titles[0]) if SIDE_WORD.fullmatch(" ".join(titles[0])) else ""]
    return [" ".join(word for word in words if not all(word in other for other in titles)) for words in titles]


def _title_words(sheet: Sheet) -> list[str]:
    """A workbook whose tab is "Form Responses 1" has its title in the file's name."""
    tab = sheet.name.removeprefix(sheet.file.name)
    for title in (tab, sheet.file.plain_name.stem):
        if words := [word for word in re.findall(r"[^\W\d_]+", title.lower()) if not FILLER.fullmatch(word)]:
            return words
    return []


def _asked(header: str) -> str:
    """A plain header, without a hint in brackets."""
    return plain(re.sub(r"\(.*\)", "", header))
