"""Reading text: Markdown, sentences, words, scripts, amounts and dates."""
