from datetime import date

import pytest
import xlsxwriter


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 1, row)
        return path

    return write


def test_cells_keep_their_values(read, workbook):
    rows = [["Sales"], [], ["x", "day", "code"], [1.25e-12, date(2024, 1, 5), "007"], [3, "NA", 8]]
    opened = read(workbook(Sales=rows, Empty=[]))
    assert opened.columns == {
        "x": [1.25e-12, 3],
        "day": [date(2024, 1, 5), None],
        "code": ["007", "8"],
    }
    assert "above the header" in opened.notes


def test_late_text_among_numbers_is_kept(read, workbook):
    opened = read(workbook(Sales=[["x"], *([n] for n in range(1100)), ["many"]]))
    assert opened.columns["x"][-1] == "many"
    assert '"many"' in opened.notes


def test_a_decimal_comma_concerns_only_text(read, workbook):
    path = workbook(Sales=[["x"], [1.234], ["1.234"], ["2,5"]])
    assert read(path, decimal=",").columns["x"] == [1.234, 1234, 2.5]


def test_several_sheets(read, refusal, workbook):
    path = workbook(North=[["x"], [1]], South=[["x"], [2]])
    assert "--sheet" in refusal(path)
    assert 'Did you mean "South"?' in refusal(path, sheet="Sout")
    assert read(path, sheet="south").columns == {"x": [2]}


def test_not_a_workbook(refusal):
    assert "xlsx" in refusal("a,b\n1,2\n", file="book.xlsx")
