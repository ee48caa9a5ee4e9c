"""The two tasks, plan and write, in one form for a configured model and for an assistant."""
