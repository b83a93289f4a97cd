from datetime import date


def test_values_keep_their_types(read):
    opened = read(
        f'{{"n": 1, "day": "2024-01-05", "big": {2**70}, "tags": ["a"], "mixed": true}}\n\n'
        '{"n": 1.5, "big": 1, "mixed": "x", "late": "007"}\n',
        file="data.jsonl",
    )
    assert opened.columns == {
        "n": [1, 1.5],
        "day": [date(2024, 1, 5), None],
        "big": [2**70, 1],
        "tags": [["a"], None],
        "mixed": ["true", "x"],
        "late": [None, "007"],
    }
    assert not opened.notes


def test_numbers_in_quotes_are_noted(read):
    opened = read('{"n": "1"}\n{"n": 2}\n', file="data.jsonl")
    assert opened.columns == {"n": [1, 2]}
    assert "in quotes" in opened.notes


def test_a_broken_line_is_named(refusal):
    assert "Line 2 " in refusal('{"n": 1}\n{"n":\n', file="data.jsonl")
