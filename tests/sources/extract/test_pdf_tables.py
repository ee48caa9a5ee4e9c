"""Tables in PDFs: each figure under its own column, or under none."""

import random

import pytest

from tests.sources.samples import pdf, pdf_line, read

DIGIT = 11 * 0.556  # the width of one in Helvetica


def row(number, *cells):
    """Each cell is its left side and its text."""
    return "".join(pdf_line(text, number, left=left) for left, text in cells)


def figure(right, text):
    return right - DIGIT * len(text), text


def rule(left, right, number):
    return f"{left} {720 - 14 * number - 3} {right - left} 0.5 re f\n"


def text_of(*pages):
    return read(pdf(*pages), ".pdf").text


def test_a_currency_sign_is_no_cell_and_a_header_may_lack_its_first():
    page = (
        pdf_line("Earnings were as follows (in millions):", 0)
        + row(2, (330, "May 28, 2023"), (450, "May 29, 2022"))
        + row(
            3, (72, "Revenue"), (320, "$"), figure(410, "6,298"), (440, "$"), figure(530, "5,761")
        )
        + row(4, (72, "Other income:"))
        + row(5, (80, "Interest"), figure(530, "(25)"))
        + row(6, (72, "Margin"), figure(410, "4.6"), (415, "%"), figure(530, "6.2"), (535, "%"))
    )
    assert text_of(page) == (
        "Earnings were as follows (in millions):\n\n"
        "|  | May 28, 2023 | May 29, 2022 |\n| --- | --- | --- |\n"
        "| Revenue | $6,298 | $5,761 |\n| Other income: |\n| Interest |  | (25) |\n"
        "| Margin | 4.6% | 6.2% |\n"
    )


@pytest.mark.parametrize("ruled", [True, False])
def test_a_name_over_several_columns_is_given_to_those_alone(ruled):
    lefts = (250, 330, 410, 490)
    page = (
        row(0, (252, "2021"), (412, "2022"))
        + (rule(245, 290, 0) + rule(325, 530, 0)) * ruled
        + row(1.6, *zip(lefts, ("Total", "Open", "Shut", "Total"), strict=True))
        + row(2.6, (72, "Canada"), *zip(lefts, ("131", "200", "104", "227"), strict=True))
        + row(3.6, (72, "Mexico"), *zip(lefts, ("140", "100", "120", "120"), strict=True))
    )
    assert "|  | 2021 / Total | 2022 / Open | 2022 / Shut | 2022 / Total |" in text_of(page)


def test_the_lines_of_a_cell_are_one_cell():
    page = (
        row(0, (300, "Net"))
        + row(1, (72, "Item"), (292, "income"), (400, "Tax"))
        + row(2, (72, "Sales of plant and"))
        + row(3, (72, "equipment"), (300, "11"), (400, "18"))
        + row(4, (72, "Rent"), (300, "12"), (400, "19"))
    )
    assert text_of(page) == (
        "| Item | Net income | Tax |\n| --- | --- | --- |\n"
        "| Sales of plant and equipment | 11 | 18 |\n| Rent | 12 | 19 |\n"
    )


def test_the_next_table_has_its_own_header():
    def table(top, *years):
        head = row(top, (300, years[0]), (400, years[1]))
        return head + row(top + 1, (72, "Sales"), (300, "11"), (400, "18"))

    tables = text_of(table(0, "2023", "2022") + table(3, "2021", "2020")).split("\n\n")
    assert [one.partition("\n")[0] for one in tables] == [
        "|  | 2023 | 2022 |",
        "|  | 2021 | 2020 |",
    ]


def test_a_table_that_goes_on_has_its_caption_and_header_again():
    def trees(*rows):
        return "".join(row(n, (72, a), (300, b)) for n, (a, b) in enumerate(rows, 2))

    first = pdf_line("Heights in cm", 0) + trees(("Tree", "Height"), ("Ash", "43"), ("Oak", "103"))
    document = read(pdf(first, trees(("Sycamore", "118"), ("Yew", "127"))), ".pdf")
    assert document.text[document.pages[1] :] == (
        "Heights in cm\n\n| Tree | Height |\n| --- | --- |\n| Sycamore | 118 |\n| Yew | 127 |\n"
    )


def test_a_row_of_figures_is_never_taken_for_the_header():
    page = row(0, (72, "Pine"), (300, "106")) + row(1, (72, "Yew"), (300, "127"))
    assert text_of(page) == "|  |  |\n| --- | --- |\n| Pine | 106 |\n| Yew | 127 |\n"


def test_a_figure_that_lies_across_two_columns_is_under_neither():
    rows = [row(n, (72, "Tea"), (300, "1,000"), (350, "2,000")) for n in range(1, 5)]
    page = row(0, (300, "North"), (350, "South")) + "".join(rows)
    assert "| Both 3,000,000 |" in text_of(page + row(5, (72, "Both"), (315, "3,000,000")))


def test_merged_cells_of_a_ruled_table_stand_in_each_row():
    boxes = [(70, 706, 100, 26), (170, 706, 100, 26), (270, 706, 100, 26), (70, 650, 100, 56)]
    boxes += [(left, bottom, 100, 28) for left in (170, 270) for bottom in (678, 650)]
    page = "".join("{} {} {} {} re S\n".format(*box) for box in boxes) + (
        row(0.4, (75, "Road"), (175, "Lanes"), (275, "Area"))
        + row(3.2, (75, "Motorway"))
        + row(2.3, (175, "eight"), (275, "2.5"))
        + row(4.3, (175, "six"), (275, "2.1"))
    )
    assert text_of(page) == (
        "| Road | Lanes | Area |\n| --- | --- | --- |\n"
        "| Motorway | eight | 2.5 |\n| Motorway | six | 2.1 |\n"
    )


@pytest.mark.parametrize("seed", range(40))
def test_each_figure_stands_under_its_column_however_the_table_is_set(seed):
    chance = random.Random(seed)
    width, pitch = chance.randint(2, 5), chance.randint(65, 80)
    names = [str(2025 - column) for column in range(width)]
    share = chance.choice([0, 0.5, 1])  # set to the left, in the middle or to the right

    def cell(column, text):
        return 200 + pitch * column + (50 - DIGIT * len(text)) * share, text

    page, expected = row(0, *map(cell, range(width), names)), set()
    for number in range(1, chance.randint(3, 12)):
        label = f"Item {'abcdefghijklm'[number]}".title()
        filled = sorted(chance.sample(range(width), chance.randint(1, width)))
        values = [f"{chance.randrange(10 ** chance.randint(1, 6)):,}" for _ in filled]
        page += row(number, (72, label), *map(cell, filled, values))
        expected |= {(label, names[n], value) for n, value in zip(filled, values, strict=True)}
    header, _, *rows = (line[2:-2].split(" | ") for line in text_of(page).splitlines())
    found = {(one[0], *pair) for one in rows for pair in zip(header[1:], one[1:], strict=False)}
    assert {one for one in found if one[2]} == expected
