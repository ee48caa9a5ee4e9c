"""The names of a CSV file's columns, whatever stands above them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.text.tables import delimited_rows, delimited_table


def rows(text):
    return [row.text for row in delimited_rows(text, delimited_table(text))]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "above",
    [
        "",
        "\n\n",
        "sep=,\n",
        "Stock report\nExported 2026-06-01\n\n",
        "Stock report,,\n,,\n",
        "Author,Ada\nExported,2026-06-01\n",
        "Author,Ada,\nExported,2026-06-01,\n,,\n",
        "Author,Ada,\n",
        "# made by hand\n",
    ],
)
def test_what_stands_above_the_header_changes_no_row(above, delimiter):
    text = above + "item,town,price\nLamp,Bergen,12\nTent,Graz,\n"
    assert rows(text.replace(",", delimiter)) == [
        "item: Lamp; town: Bergen; price: 12",
        "item: Tent; town: Graz",
    ]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Exported,2026-06-01\nitem,price\nLamp,12\n", "item: Lamp; price: 12"),
        ("Author,Ada\n\nitem,price\nLamp,12\n", "item: Lamp; price: 12"),
        ("item;price, net\nLamp;1,5\nTent;2\n", "item: Lamp; price, net: 1,5"),
        ('item,"net\nprice"\nLamp,12\n', "item: Lamp; net price: 12"),
        ("item,price,\nLamp,12,sold\n", "item: Lamp; price: 12; sold"),
        ("item,2023,2024\nLamp,1,2\n", "item: Lamp; 2023: 1; 2024: 2"),
        ("word\nlamp\ntent, small\n", "word: lamp"),
        ("item,price\nLamp,unknown\nTent,3\n", "item: Lamp; price: unknown"),
        ("item,weight\n,kg\nLamp,2\n", "item: Lamp; weight / kg: 2"),
        ("Town,Limit,\n,Staff,Boss\nGraz,8,9\n", "Town: Graz; Limit / Staff: 8; Limit / Boss: 9"),
        (
            ",2023,,2024,\nTown,A,B,A,B\nGraz,1,2,3,\n",
            "Town: Graz; 2023 / A: 1; 2023 / B: 2; 2024 / A: 3",
        ),
        ("Town,Limit,Limit\nTown,A,B\nGraz,8,9\n", "Town: Graz; Limit / A: 8; Limit / B: 9"),
    ],
)
def test_the_first_row_has_the_names_of_its_columns(text, first):
    assert rows(text)[0] == first


@given(st.lists(st.sampled_from(["a", "1", ",", ";", "\t", '"', "\n", "sep=,\n"])).map("".join))
def test_rows_lie_below_the_header(text):
    table = delimited_table(text)
    assert all(table.top < row.start < row.end <= len(text) for row in delimited_rows(text, table))
