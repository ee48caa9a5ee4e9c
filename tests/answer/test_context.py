"""An answer is as long as it needs to be, says whose and of when it is, and can be followed up."""

import json
import os
import pty
from datetime import date, timedelta

import pytest

pytestmark = pytest.mark.model
TODAY = date.today()
LAST_WEEK, LAST_YEAR = TODAY - timedelta(7), TODAY - timedelta(400)


def report(firm, quarter, year, staff):
    return (
        f"# {firm} Ltd: annual report 2025\n\n"
        f"## Fourth quarter\n\nOur net sales were {quarter} million euros.\n\n"
        f"## Full year\n\nOur net sales were {year} million euros.\n\n"
        f"## People\n\nThe company employed {staff} people.\n"
    )


FILES = {
    "northmill.md": report("Northmill", 96, 412, "1,240"),
    "southquay.md": report("Southquay", 251, 958, "3,100"),
    "ferry.md": "# Ferrywell\n\n## Officers\n\nIda Brandt is our Chief Merchandising Officer.\n\n"
    "Tom Okafor is our Chief Executive Officer.\n\n## Results\n\nIn millions of euros:\n\n"
    "| | Three months ended June 2024 | Year ended June 2024 | Year ended June 2023 |\n"
    "|-|-|-|-|\n| Online revenue | 11 | 47 | 39 |\n| Revenue | 130 | 520 | 488 |\n",
    "soup.md": "# Leek soup\n\n## Ingredients\n- 4 leeks\n- 2 potatoes\n- 1 litre of stock\n\n"
    "## Method\n1. Soften the leeks.\n2. Add the rest.\n3. Simmer for 20 minutes.\n",
    "renewals.md": "# Renewals\n- Van insurance: 3 May\n- Domain name: 18 August\n",
    "tasks.md": "# Workshop tasks\n- [x] Oil the lathe\n- [ ] Order sandpaper\n",
    "bills.csv": "Date,Bill,Amount\n2025-01-14,Electricity,71\n2025-02-13,Electricity,64\n",
    "faq.txt": "Can I bring a dog to the campsite?\n\nOnly in winter, and on a lead.\n",
    "2026-03-12 committee.txt": "Chair: Good evening. We come to the water tank.\n"
    "Treasurer: A second tank would cost 900 pounds, and we cannot afford it.\n"
    "Secretary: I have heard that thefts went up at sites with a second tank.\n"
    "Treasurer: That is wrong. The council found no change in thefts.\n"
    "Chair: Thank you both. We will vote.\n",
    "2026-04-02.md": "The roofer is coming on 14 April. The kiln shelf cracked again.\n",
    "2026-04-09.md": "The roofer has put off his visit to 28 April. Glazed twelve mugs.\n",
    "2026-04-11.md": "The roofer has a blue van.\n",
    f"{LAST_WEEK}.md": "I planted garlic in the garden.\n",
    f"{LAST_YEAR}.md": "I planted tulips in the garden.\n",
    "lease.md": "# Studio lease\n\nThe studio rent is 640 euros a month.\n",
    "letter.md": "# Letter\n\nFrom 1 January 2090 the studio rent is 700 euros a month.\n",
    "verein.md": "# Ruderverein\n\nDer Verein wurde am 13. Februar 1921 gegründet. Der Beitrag "
    "beträgt 85 Euro im Jahr. Das Bootshaus liegt an der alten Schleuse.\n",
    "図書館.md": "# 市立図書館\n\n図書館は毎週月曜日に休館します。本は一人10冊まで借りられます。\n",
}


@pytest.fixture(scope="module")
def ask(asking_daemon):
    asking_daemon.make_base(FILES, compile="manual")
    return asking_daemon.client.ask


@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        ("What were Northmill's net sales in 2025?", ["Northmill", "Full year", "412"], ["96"]),
        ("What were Southquay's net sales in Q4 2025?", ["251"], ["958"]),
        ("What was Ferrywell's revenue in FY2024?", ["millions", "520"], ["130", "488", "47"]),
        ("Who is the CEO of Ferrywell?", ["Tom Okafor"], []),
        ("What are the ingredients of the leek soup?", ["- 4 leeks\n- 2 potatoes\n- 1 l"], []),
        ("How do I make leek soup?", ["1. Soften", "3. Simmer"], []),
        ("When is the van insurance due?", ["3 May"], ["August"]),
        ("Which workshop tasks are still open?", ["[x] Oil the lathe\n- [ ] Order"], []),
        ("How much was the electricity bill in February?", ["64"], ["71"]),
        ("Can I bring my dog to the campsite?", ["Only in winter"], []),
        ("Who said that a second tank would cost 900 pounds?", ["· Treasurer) A second"], []),
        ("Did thefts go up at sites with a second tank?", ["Secretary", "no change"], ["vote"]),
        ("When is the roofer coming?", ["(2026-04-09)", "28 April"], ["van"]),
        ("What did I plant in the garden last week?", ["garlic"], ["tulips"]),
        ("What is the studio rent now?", ["640"], ["700"]),
        ("Wann wurde der Ruderverein gegründet?", ["am 13. Februar 1921"], []),
        ("Wie hoch ist der Beitrag im Verein?", ["85 Euro"], []),
        ("図書館で本は何冊まで借りられますか？", ["10冊"], []),
    ],
)
def test_the_first_statement_answers(ask, question, said, unsaid):
    first = ask(question).answer.partition("\n\n")[0]
    assert [one for one in said if one not in first] == [], first
    assert [one for one in unsaid if one in first] == [], first


@pytest.mark.parametrize(
    "question",
    [
        "What were Northmill's net sales in 2024?",
        "What were Northmill's net sales in the first quarter of 2025?",
        "What were Eastgate's net sales in 2025?",
        "What was Ferrywell's revenue in 2022?",
        "What did I plant in the garden yesterday?",
        "How much was the electricity bill in March 2025?",
    ],
)
def test_another_firm_or_period_is_no_answer(ask, question):
    assert not (answer := ask(question)).sufficient, answer.answer


def test_a_citation_has_its_context_and_a_speaker_can_be_chosen(ask):
    question = "Did thefts go up at sites with a second tank?"
    (cited,) = ask(question, speakers=["secretary"]).citations
    assert (cited.context.speaker, cited.context.date) == ("Secretary", "2026-03-12")
    assert "no change" not in cited.quote


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("And Northmill's?", "412"),
        ("How many people did it employ?", "3,100"),
        ("What are the ingredients of the leek soup?", "potatoes"),
        ("Who won the world cup?", "Insufficient evidence"),
    ],
)
def test_a_follow_up_takes_what_it_lacks_from_the_question_before(ask, question, said):
    assert said in ask(question, earlier=["What were Southquay's net sales in 2025?"]).answer


def test_with_no_question_the_command_holds_a_conversation(ask, asking_daemon):
    typed = "What were Southquay's net sales in 2025?\nAnd Northmill's?\n"
    ours, theirs = pty.openpty()
    os.write(ours, f"{typed}\n".encode())
    said = asking_daemon.cli("ask", stdin=theirs).stdout
    os.close(ours), os.close(theirs)
    assert 0 < said.index("958") < said.index("412")
    piped = asking_daemon.cli("ask", "--json", input=typed).stdout
    assert "412" in json.JSONDecoder().raw_decode(piped[piped.index("}\n{") + 2 :])[0]["answer"]
    assert asking_daemon.cli("ask", input="").returncode == 2
