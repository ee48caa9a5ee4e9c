"""The files under `raw/`: finding them, bringing them in and reading their text."""
