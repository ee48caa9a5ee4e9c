import random

import pytest

from rawikid.text.secrets import has_secret, masked

SECRETS = [
    ("Password: {}", "sunshine"),
    ("- **Wi-Fi password**: {} (guests)", "tea4two"),
    ("The password for the router is {}.", "swordfish"),
    ('Her passphrase is "{}", all in lower case.', "correct horse battery"),
    ("I changed the password to {} on Monday.", "Tr0ub4dor&3"),
    ("The PIN is {}, and the card is in the drawer.", "4821"),
    ("export SHOP_API_KEY={}", "9f8e7d6c5b4a39281706"),
    ('{{"token": "{}"}}', "a1b2c3d4e5f6a7b8"),
    ("无线网络的密码是{}。", "chaye2026"),
    ("Deploy with {} today.", "ghp_" + "a1B" * 12),
    ("postgres://shop:{}@db.example/orders", "s3cret"),
    ("site,user,password\nshop,ann,{}\n", "teapot"),
    ("| Site | Password |\n| --- | --- |\n| shop | {} |\n", "teapot"),
]
HARMLESS = [
    "The password is required.",
    "A password is stored as a salted hash.",
    "The key is secp256k1, and the token is fungible.",
    "Key: the third infusion is the best.",
    "Set password = $SHOP_PASSWORD in the file.",
    "The key to 2026 is patience.",
    "Pin the notice to the board.",
    "A monkey is 120kilograms at most.",
]


@pytest.mark.parametrize(("form", "value"), SECRETS)
def test_a_secret_is_masked_and_nothing_else(form, value):
    dots = " ".join("•" * len(word) for word in value.split())
    assert masked(form.format(value)) == form.format(dots)


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_of_secrets_is_none(text):
    assert masked(text) == text and not has_secret(text)


def test_masking_keeps_every_offset_and_leaves_nothing_to_mask():
    chance = random.Random(1)
    lines = [*(form.format(value) for form, value in SECRETS), *HARMLESS]
    for _ in range(200):
        text = chance.choice(["\n\n", "\r\n\r\n"]).join(chance.sample(lines, 5))
        assert len(masked(text)) == len(text) and not has_secret(masked(text))
