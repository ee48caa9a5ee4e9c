"""The only writer of articles: it checks what is proposed, and keeps claims current."""
