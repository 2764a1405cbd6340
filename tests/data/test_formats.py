"""A file as people really save it gives the same rows as a clean one."""

import csv
import gzip
import io
import json
from datetime import datetime

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from socialrec.datasets.files.delimited import DelimitedSheet
from socialrec.datasets.files.finding import File
from socialrec.datasets.files.pairs import read_pairs
from socialrec.datasets.importing.report import ImportRefused
from tests.data.samples import json_lines, tarred, utc, workbook, zipped

CLEAN = "user,item,rating,time\n007,7,4.5,2024-12-31\nNA,12,3,2024-01-02\n"
RATINGS = [("007", "7", 4.5, utc(2024, 12, 31)), ("NA", "12", 3, utc(2024, 1, 2))]
RECORDS = json_lines(
    {"user": "007", "item": 7, "rating": 4.5, "time": "2024-12-31"},
    {"time": 1704153600, "user": "NA", "item": 12, "rating": 3},
)
CELLS = [["User", "Item", "Rating", "Time"], ["007", 7.0, 4.5, datetime(2024, 12, 31)], ["NA", 12, 3, "2024-01-02"]]
FORMS = {
    "clean": ("ratings.csv", CLEAN),
    "tabs": ("ratings.tsv", CLEAN.replace(",", "\t")),
    "spaces": ("ratings.txt", CLEAN.replace(",", "  ")),
    "no header": ("ratings.csv", CLEAN.partition("\n")[2]),
    "json lines": ("ratings.jsonl", RECORDS),
    "json list": ("ratings.json", f"[{','.join(RECORDS.splitlines())}]"),
    "indented json list": ("ratings.json", "\n" + json.dumps(list(map(json.loads, RECORDS.splitlines())), indent=2)),
    "double colons": ("ratings.dat", CLEAN.partition("\n")[2].replace(",", "::")),
    "double colons under a header": ("ratings.dat", CLEAN.replace(",", "::")),
    "workbook named for the table": ("Ratings.xlsx", workbook(Sheet1=CELLS)),
    "sheet named for the table": ("book.xlsx", workbook(About=[["Notes"]], Ratings=[["Our ratings"], [], *CELLS])),
    "workbook with a cover": ("ratings.xlsx", workbook(Cover=[["Notes"]], Data=CELLS)),
    "workbook with spare sheets": ("export.xlsx", workbook(Sheet1=CELLS, Sheet2=[])),
    "gzipped": ("ratings.csv.gz", gzip.compress(CLEAN.encode())),
    "gzipped json lines": ("ratings.jsonl.gz", gzip.compress(RECORDS.encode())),
    "gzipped workbook": ("ratings.xlsx.gz", gzip.compress(workbook(Sheet1=CELLS))),
    "zipped": ("all.zip", zipped({"data/ratings.csv": CLEAN, "__MACOSX/data/._ratings.csv": b"\x00\x05"})),
    "zipped workbook": ("all.zip", zipped({"ratings.xlsx": workbook(Sheet1=CELLS)})),
    "zipped and gzipped": ("all.zip", zipped({"ratings.csv.gz": gzip.compress(CLEAN.encode())})),
    "tar": ("all.tar.bz2", tarred({"data/ratings.csv": CLEAN})),
    "byte-order mark": ("ratings.csv", CLEAN.encode("utf-8-sig")),
    "utf-16": ("ratings.csv", CLEAN.encode("utf-16")),
    "crlf": ("ratings.csv", CLEAN.replace("\n", "\r\n")),
    "bare cr": ("ratings.csv", CLEAN.replace("\n", "\r")),
    "decimal commas": ("ratings.csv", CLEAN.replace(",", ";").replace(".", ",")),
    "other headers": ("ratings.csv", CLEAN.replace("user,item,rating,time", " User ID ,movieId,RATING,Timestamp")),
    "title": ("ratings.csv", "Ratings by user and item,,,\nExported,2025-01-01\n\n" + CLEAN),
    "empty rows": ("ratings.csv", "\n" + CLEAN.replace("\n", "\n\n,,,\n")),
    "all quoted": ("ratings.csv", '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"'),
    "padded": ("ratings.csv", CLEAN.replace(",", " , ")),
    "trailing separators": ("ratings.csv", CLEAN.replace("\n", ",\n")),
    "two files joined": ("ratings.csv", CLEAN.replace("NA", "\ufeffuser,item,rating,time\nNA")),
    "ids from a spreadsheet": ("ratings.csv", CLEAN.replace(",7,", ",7.0,").replace(",12,", ",12.0,")),
    "ids forced to text": ("ratings.csv", CLEAN.replace("007", '="007"')),
    "downloaded twice": ("Ratings (2).csv", CLEAN),
    "known by a word of its name": ("shop-ratings-2024.txt", CLEAN.partition("\n")[2]),
    "known by most of its columns": ("export.csv", CLEAN.replace("\n", ",note\n").replace("rating,time", "stars,when")),
    "alone in an archive": ("all.zip", zipped({"export.csv": CLEAN, ".DS_Store": b"\x00"})),
    "zipped with old copies": (
        "all.zip",
        zipped({"ratings.csv": CLEAN, "old/ratings.csv": "user,item\na,x", ".trash/reviews.csv": "user,item\nb,x"}),
    ),
    "a scale in the header": ("ratings.csv", CLEAN.replace("rating,time", "Rating (1-5),Time (UTC)")),
    "ids formatted as numbers": ("ratings.csv", CLEAN.replace(",7,", ",7.00,").replace(",12,", ',"12,0",')),
    "zone by name": ("ratings.csv", CLEAN.replace("-31", "-31 08:00 GMT+8").replace("-02", "-01 19:00 UTC-05:00")),
    "times from javascript": ("ratings.csv", CLEAN.replace("2024-12-31", "Tue Dec 31 2024 01:00:00 GMT+0100 (CET)")),
    "chinese morning": ("ratings.csv", CLEAN.replace("2024-12-31", "2024/12/31 上午12:00")),
    "known by its columns": ("export.csv", CLEAN),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_ratings(load, stored, form):
    load(dict([FORMS[form]]))
    assert stored("ratings", "user item rating time") == RATINGS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("gbk", ["张三", "李四"]), ("cp1252", ["José Müller", "Zoë “Z”"]), ("utf-16-le", ["张三", "Zoë"])],
)
def test_the_encoding_is_recognised(load, stored, encoding, names):
    load({"users.csv": f"id,name\n1,{names[0]}\n2,{names[1]}\n".encode(encoding)})
    assert stored("users", "name") == [(name,) for name in names]


def test_an_encoding_that_shows_only_late_in_the_file_is_recognised():
    content = ("id,name\n" + "1,plain\n" * 500 + "2,今天去吃火锅\n").encode("gbk")
    assert [*sheet_of(content).rows(1024)][-1].cells["name"].iloc[-1] == "今天去吃火锅"


@pytest.mark.parametrize("block", [1000, 1001])
def test_a_block_that_would_end_within_a_character_misleads_nobody(block):
    content = ("id,name\n" + "1,今天去吃火锅\n" * 100).encode("gbk")
    assert {name for rows in sheet_of(content).rows(block) for name in rows.cells["name"]} == {"今天去吃火锅"}


def test_line_breaks_inside_quotes_are_kept(load, stored):
    load({"posts.csv": 'id,user,text\r\n1,a,"one, ""two""\r\n\r\nthree"\r\n2,a, as it is \r\n'})
    assert stored("posts", "text") == [('one, "two"\n\nthree',), (" as it is ",)]


def test_quotes_in_a_file_that_never_quotes_are_text(load, stored):
    load({"items.tsv": 'id\tname\n1\t"Weird Al" Yankovic\n2\t12" single\n3\t"Open\n'})
    assert stored("items", "name") == [('"Weird Al" Yankovic',), ('12" single',), ('"Open',)]


def test_data_that_looks_like_a_header_stays_data(load, stored):
    load({"users.csv": "ID,Team Role,Side\nann,member,author\nbob,owner,sender\n"})
    assert stored("users", "id team_role side") == [("ann", "member", "author"), ("bob", "owner", "sender")]


def test_ids_such_as_version_numbers_stay_as_they_are(load, stored):
    load({"items.csv": "id\n1.5\n2.0"})
    assert stored("items", "id") == [("1.5",), ("2.0",)]


def test_a_long_number_in_json_keeps_its_digits(load, stored):
    load({"users.jsonl": '{"id": 123456789012345678901234567890, "likes": ["a", "b"]}\n'})
    assert stored("users", "id likes") == [("123456789012345678901234567890", "a|b")]


def test_the_user_can_correct_the_mapping(load, stored):
    load(
        {"log.csv": "who,what,score,mark\na,x,99,4\n"},
        "--as=ratings",
        "--map=who=user",
        "--map=2=item",
        "--map=Mark=rating",
    )
    assert stored("ratings", "user item rating") == [("a", "x", 4)]


def test_stray_files_are_skipped_and_named(load, stored):
    strays = {"README": "user,item\n", "truth.csv": CLEAN, "paper.pdf": b"%PDF\x00", "reviews.txt": "Nice work, all.\n"}
    strays["backup.zip"] = zipped({"ratings.csv": CLEAN})
    output = load({"ratings.csv": "user,item\na,x\n", **strays}, as_folder=True)
    assert stored("ratings", "user item") == [("a", "x")]
    assert {line.split(":")[0].rpartition("/")[2] for line in output.splitlines() if "Skipped" in line} == set(strays)


def test_among_other_files_a_few_fitting_columns_are_not_enough(load, stored):
    load({"shop-ratings.csv": "user,item,note\na,x,\n", "user_tags.csv": "user,item,tag\nb,x,jazz\n"})
    assert stored("ratings", "user item") == [("a", "x")]
    assert stored("users", "id") == [("a",)]


def test_a_name_that_a_json_line_lacks_keeps_its_value_and_null_clears_it(load, stored):
    load({"users.csv": "id,name,active,city,fans\n1,Ann,no,Oslo,3\n"})
    other = {"id": 2, "name": "Bob", "active": True, "city": "Rome"}
    load({"users.jsonl": json_lines(other, {"id": 1, "fans": None}, {"id": 2, "fans": 5})})
    assert stored("users", "name active city fans") == [("Ann", False, "Oslo", None), ("Bob", True, "Rome", 5)]


def test_a_subfolder_is_named(db, stored, tmp_path):
    (tmp_path / "ratings.csv").write_text(CLEAN)
    (tmp_path / "old").mkdir()
    output = io.StringIO()
    call_command("import", "town", tmp_path, stdout=output)
    assert stored("ratings", "user item rating time") == RATINGS
    assert "old/: A folder within a folder is not opened" in output.getvalue()


def sheet_of(content):
    return DelimitedSheet(File("posts.csv", len(content), lambda: io.BytesIO(content)))


@settings(max_examples=60)
@given(
    texts=st.lists(st.text('ab ,;"\n\t张', max_size=12), max_size=12),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.integers(8, 200),
)
def test_where_a_block_ends_changes_no_cell_or_line_number(texts, delimiter, quoting, block):
    written = io.StringIO()
    writer = csv.writer(written, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerow(["id", "text"])
    expected = {}
    for number, text in enumerate(texts):
        expected[written.getvalue().count("\n") + 1] = text
        writer.writerow([number, text])
    sheet = sheet_of(written.getvalue().encode())
    sheet.encoding = "utf-8"
    assert {line: text for rows in sheet.rows(block) for line, text in rows.cells["text"].items()} == expected


@pytest.mark.parametrize(
    "content", ["user,candidate\n007,b\n007,b\n", "Item;User ID\r\nb;007\r\nb;007", "007 b\n007 b\n"]
)
def test_pairs_are_read_in_order_like_any_file(tmp_path, content):
    (tmp_path / "pairs.csv").write_text(content)
    assert read_pairs(tmp_path / "pairs.csv").to_dict("list") == {"user": ["007"] * 2, "candidate": ["b"] * 2}


def test_half_a_pair_is_refused(tmp_path):
    (tmp_path / "pairs.csv").write_text("user,candidate\na,b\nc,\n")
    with pytest.raises(ImportRefused, match="line 3, column candidate: A value is required"):
        read_pairs(tmp_path / "pairs.csv")


@pytest.mark.parametrize("mark", [",", " "])
def test_colons_within_ids_are_no_separator(load, stored, mark):
    load({"follows.csv": f"user::1{mark}user::2\nuser::2{mark}user::3\n"}, "--no-header")
    assert stored("follows", "user friend") == [("user::1", "user::2"), ("user::2", "user::3")]


def test_cells_between_double_colons_hold_anything_else(load, stored):
    load({"items.dat": 'id::name::category\na@b.org::"Great" Race, The (1965)::Comedy|Drama\n'})
    assert stored("items", "id name category") == [("a@b.org", '"Great" Race, The (1965)', "Comedy|Drama")]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Сегодня мы гуляли в парке"),
        ("cp1250", "Dziś byliśmy w górach i było świetnie"),
        ("cp932", "今日はラーメンを食べました"),
        ("big5", "今天天氣很好，我們去公園散步"),
    ],
)
def test_any_encoding_is_detected_and_reported(load, stored, encoding, text):
    output = load({"posts.csv": f"id,user,text\n1,a,{text}\n".encode(encoding)})
    assert stored("posts", "text") == [(text,)]
    assert f"encoding {encoding}" in output


@pytest.mark.parametrize("visible", ["ratings", "Sheet1"])
@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_skipped_and_named(load, stored, visible, state):
    header = ["user", "item", "rating"]
    book = workbook({"reviews": state}, **{visible: [header, ["a", "x", 5]], "reviews": [header, ["a", "x", 1]]})
    assert "reviews: The sheet is hidden" in load({"ratings.xlsx": book})
    assert stored("ratings", "rating") == [(5,)]


def test_stray_quotes_in_a_tsv_swallow_no_rows(load, stored):
    load({"posts.tsv": 'id\tuser\ttext\n1\ta\t"Open\n2\tb\tBetween\n3\tc\t12"\n4\td\t"Two\nlines"\n'})
    assert stored("posts", "text") == [('"Open',), ("Between",), ('12"',), ("Two\nlines",)]


def test_a_quoted_cell_that_looks_like_rows_of_a_csv_is_pointed_out(load, stored):
    assert "line 2: A quoted cell" in load({"posts.csv": 'id,user,text\n1,a,"Open\n2,b,Between\n3,c,12"\n'})
    assert stored("posts", "id") == [("1",)]


def test_quotes_behind_a_backslash_are_text(load, stored):
    rows = [r'1,a,"say \"go\" twice"', r'2,b,"a 12\" pan, cheap"', r'3,c,"\"all\""', r'4,d,"C:\new\"', '5,e,"x"']
    load({"posts.csv": "\n".join(["id,user,text", *rows])})
    assert stored("posts", "text") == [('say "go" twice',), ('a 12" pan, cheap',), ('"all"',), ("C:\\new\\",), ("x",)]
    load({"ratings.csv": '"u";"1";"7"\n"v";"\\"2\\"";"8"\n"w";"3";"9"\n'})
    assert stored("ratings", "item rating") == [("1", 7), ('"2"', 8), ("3", 9)]


@pytest.mark.parametrize("mark", [",", "\t", " "])
@pytest.mark.parametrize("ids", [["#1", "2"], ["#a", "#b"], ["%a", "b"]])
@pytest.mark.parametrize("top", ["", "# user ratings\n"])
def test_a_first_id_may_begin_like_a_comment(load, stored, mark, ids, top):
    load({"ratings.txt": top + "".join(mark.join([user, "x", "4\n"]) for user in ids)})
    assert stored("ratings", "user") == [(user,) for user in ids]


@pytest.mark.parametrize("comment", ["#from to", "#Nodes: 3", "#my graph", "%%MatrixMarket matrix", "# 1"])
def test_a_comment_as_wide_as_the_rows_stays_a_comment(load, stored, comment):
    load({"follows.txt": f"{comment}\n1 2\n2 3\n"})
    assert stored("follows", "user friend") == [("1", "2"), ("2", "3")]
