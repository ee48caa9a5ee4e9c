"""`ask` on the example, with the three local models, and then with a scripted language model."""

import json
import shutil

import pytest

from tests.models.chat.scripted import Say, ScriptedServer
from tests.waiting import until

pytestmark = pytest.mark.model
GREEN, BLACK = (f"What water temperature is best for {one} tea?" for one in ("green", "black"))


@pytest.fixture(scope="module")
def shop(start_module_daemon):
    daemon = start_module_daemon(model=True)
    shutil.copytree("examples/teashop/raw", daemon.folder / "bases/kb/raw")
    daemon.make_base(compile="manual")
    until(lambda: not daemon.client.ask(BLACK).degraded, 600)
    return daemon


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (BLACK, None),
        ("How long does a parcel take to reach Australia?", None),
        ("At what temperature should I brew black tea?", None),
        ("How much is postage to Europe?", "Destination: Europe; Up to 500 g: 95 yuan"),
        ("普洱茶的保质期是几年？", None),
        ("铁观音多少钱？", "96"),
        ("紫砂茶壶的单价是多少？", "480"),
        ("泡绿茶应该用多少度的水？", "80 °C"),
    ],
)
def test_an_answer_is_told_from_a_near_miss(shop, question, answer):
    found = shop.client.ask(question)
    assert answer in found.answer if answer else not found.sufficient


@pytest.fixture(scope="module")
def ask(shop):
    """From here on the shop has a language model."""
    with ScriptedServer() as server:
        shop.configure(server.settings_toml())
        shop.client.reload()

        def ask(question, *sentences, **options):
            server.always = Say(json.dumps({"sentences": sentences}))
            return shop.client.ask(question, **options)

        ask.server = server
        yield ask


def test_only_the_sentences_that_are_borne_out_are_shown(ask):
    true = "The water for green tea should be at 80 °C."
    answer = ask(GREEN, true, "Green tea cures headaches.")
    assert answer.answer == f"{true} [1]" and "80 °C" in answer.citations[0].quote
    assert "“Green tea cures headaches.” did not pass" in answer.degraded[0]


@pytest.mark.parametrize(
    "false", ["The water for green tea should be at 95 °C.", "Never brew green tea at 80 °C."]
)
def test_a_false_sentence_gives_way_to_the_source(ask, false):
    answer = ask(GREEN, false)
    assert false not in answer.answer and "80 °C" in answer.answer
    assert "did not pass the checks" in answer.degraded[0]


def test_a_model_cannot_invent_the_answer_to_a_near_miss(ask):
    assert not ask(BLACK, "The water for black tea should be at 80 °C.").sufficient


def test_a_sentence_may_rest_on_two_passages_and_the_model_gets_the_conversation(ask):
    both = "Sealed green tea stays fresh for about 18 months, and black tea keeps for 3 years."
    answer = ask("How long do they keep?", both, earlier=["Do you sell green and black tea?"])
    assert answer.answer.endswith(f"{both} [1][2]") and not answer.degraded
    assert "Earlier question: Do you sell" in ask.server.requests[-1].last
