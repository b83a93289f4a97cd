import gzip

import pytest

from explanet.model.errors import LimitError

CLEAN = "city,price,n\nKöln,1.5,1\nParis,2.25,2\nOslo,3,7\n"
TABLE = {"city": ["Köln", "Paris", "Oslo"], "price": [1.5, 2.25, 3], "n": [1, 2, 7]}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\n,,\n",
        "\ufeff" + CLEAN,
        CLEAN.replace("ö", "o\u0308"),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", ",\n")),
        CLEAN.replace("n\n", "n,\n", 1),
    ],
)
def test_spellings_that_need_no_note(read, text):
    opened = read(text)
    assert (opened.columns, opened.notes) == (TABLE, "")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Sales\n" + CLEAN, "above the header"),
        ("Sales,,\n,,\n" + CLEAN, "above the header"),
        ("Exported,today\nBy,me\n\n" + CLEAN, "2 rows above"),
        (CLEAN.replace("Paris", "\n  \nParis"), "2 empty rows"),
        (CLEAN.replace("Paris", "city,price,n\nParis"), "repeat of the header"),
        (CLEAN + "Source: the shop\n", "below the table"),
        (CLEAN + "Total,6.75,10\n\nSource: the shop,,\n", "2 rows below"),
        (CLEAN.replace(",", ";").replace(".", ","), "decimal comma"),
    ],
)
def test_what_is_left_out_or_decided_is_noted(read, text, note):
    opened = read(text)
    assert opened.columns == TABLE
    assert note in opened.notes


@pytest.mark.parametrize(
    ("text", "advice", "options"),
    [
        (CLEAN.encode("cp1252"), "--encoding cp1252", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "--encoding utf-16", {"encoding": "utf-16"}),
        (CLEAN + "Rome,4,5,6\n", "--skip-footer 1", {"skip_footer": 1}),
        (CLEAN + "Rome,4\n", "--skip-footer 1", {"skip_footer": 1}),
        ("place,figures,\n" + CLEAN, "--skip-rows 1", {"skip_rows": 1}),
    ],
)
def test_a_refusal_names_the_flag_that_settles_it(read, refusal, text, advice, options):
    assert advice in refusal(text)
    assert read(text, **options).columns == TABLE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\nx,1,2\ny,3\nz,5,6\n", "Row 3 "),
        ("a,b\nx,1,2\ny,3,4\n", "Row 1 "),
        ('a,b\n1,"x\n2,y\n3,z\n', "opens a quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n', "opens a quote"),
        ('"a;""b"""\n"1;""x"""\n', "wrapped in quotes"),
    ],
)
def test_broken_files(refusal, text, cause):
    assert cause in refusal(text)


def test_quoted_values(read):
    text = 'n, note\n1, "a, b"\n2, "two\nlines"\n3, "5"" nail"\n'
    assert read(text).columns["note"] == ["a, b", "two\nlines", '5" nail']


def test_no_header_or_two(read, refusal):
    bare, units = "x,1\ny,2\n", "a,b\n,kg\nx,1\ny,2\n"
    assert "--header-rows 0" in refusal(bare)
    assert read(bare, header_rows=0).columns == {"column1": ["x", "y"], "column2": [1, 2]}
    assert "--header-rows 2" in refusal(units)
    assert read(units, header_rows=2).columns == {"a": ["x", "y"], "b kg": [1, 2]}


def test_totals_that_may_be_data_stay(read):
    assert read("firm,n\nTotal,1\nEni,2\nTotal,5\n").columns["n"] == [1, 2, 5]
    opened = read("g,n\na,1\nb,2\nc,3\nd,4\nAll,10\n")
    assert opened.columns["n"][-1] == 10
    assert "--skip-footer 1" in opened.notes


def test_repeated_and_empty_names(read):
    opened = read(",a,A,a\nx,1,2,3\n")
    assert list(opened.columns.values()) == [["x"], [1], [2], [3]]
    assert '"column1"' in opened.notes
    assert '"A" to "A_1"' in opened.notes


def test_gzip(read, refusal):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, file="data.CSV.gz").columns == TABLE
    assert "gzip" in refusal(packed[:-9], file="data.csv.gz")


def test_a_glob_is_typed_as_a_whole(read, refusal, tmp_path):
    (tmp_path / "1.csv").write_text("a,b\n1,x\n")
    (tmp_path / "2.csv").write_text("b,a\ny,1.5\n")
    assert read(tmp_path / "*.csv").columns == {"a": [1, 1.5], "b": ["x", "y"]}
    (tmp_path / "3.csv").write_text("a,c\n1,x\n")
    assert "same columns" in refusal(tmp_path / "*.csv")


def test_too_many_columns(read):
    with pytest.raises(LimitError, match="2,001"):
        read(",".join(f"c{n}" for n in range(2001)) + "\n")
