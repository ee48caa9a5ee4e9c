"""The wiki: its files, the one editor that writes them, and the compilers that propose."""
