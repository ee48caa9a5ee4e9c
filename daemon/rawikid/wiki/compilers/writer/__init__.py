"""The `writer` compiler: code chooses the evidence, and a language model words it."""
