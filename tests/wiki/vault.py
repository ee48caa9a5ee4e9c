"""An Obsidian vault as its owner keeps it: notes, daily notes, templates, tags and attachments."""

import json

_DAY = """---
tags: [daily]
mood: {mood}
---
# {day}

<< [[{before}]] | [[{after}]] >>

## Tasks
- [x] Water the seedlings before breakfast
- [ ] Ask the allotment office about the gate key

## Log
{log}

## Gratitude
-
"""
_LOGS = {
    "2026-03-02": "Sowed two trays of [[Tomatoes|San Marzano]] in the [[Greenhouse]] at 21 °C. "
    "The [[Compost|heap]] was steaming at 58 °C this morning. #garden/seeds\n\n![[Seed order.csv]]",
    "2026-03-09": "The first San Marzano seedlings are up after seven days. Turned the "
    "[[Compost]] and mixed in four sacks of leaves. ^turned\n\n%% argued about the fence %%",
    "2026-03-16": "Found slugs in the [[Greenhouse]] under the staging. [[Neem Oil]] did nothing "
    "against the slugs, but it cleared the aphids in two days. #garden/pests",
    "2026-03-23": "> [!warning] Frost\n> A frost of -4 °C cracked a pane of the [[Greenhouse]].\n\n"
    "Sprayed Neem Oil on the broad beans at 5 ml to a litre of water.",
    "2026-03-30": "Potted on 36 [[Tomatoes#Varieties|tomatoes]] into the new compost. "
    "==Neem Oil scorches young leaves in full sun.== See [[2026-03-09#^turned]].",
}
_DAYS = ["2026-03-01", *_LOGS, "2026-03-31"]

FILES = {
    ".obsidian/app.json": json.dumps({"attachmentFolderPath": "Attachments"}),
    ".obsidian/templates.json": json.dumps({"folder": "Meta/Forms"}),
    ".obsidian/daily-notes.json": json.dumps({"folder": "Daily", "template": "Meta/Day"}),
    ".trash/Old plan.md": "# Old plan\n\nThe pond was to be dug in the north corner.\n",
    "Meta/Day.md": _DAY.format(
        mood="", day="{{date}}", before="{{yesterday}}", after="{{tomorrow}}", log="What happened?"
    ),
    "Meta/Forms/Plant.md": "---\ntags: [plant]\n---\n# {{title}}\n\nDescribe the plant in one "
    "sentence, and say where it grows best.\n\nThis note was made on <% tp.date.now() %>.\n",
    "Attachments/Seed order.csv": "Variety,Packets\nSungold,2\n",
    "Plot.canvas": json.dumps({"nodes": [{"id": "a", "type": "file", "file": "Notes/Compost.md"}]}),
    "Plot.excalidraw.md": "---\nexcalidraw-plugin: parsed\n---\n==⚠  Switch to EXCALIDRAW VIEW in "
    "the MORE OPTIONS menu of this document. ⚠==\n\n# Text Elements\nShed ^a1\n\n%%\n# Drawing\n"
    '```json\n{"type": "excalidraw"}\n```\n%%\n',
    "Home.md": "# Home\n\n- [[Compost]]\n- [[Tomatoes]]\n- [[Greenhouse]]\n- [[Neem Oil]]\n\n"
    '```dataview\nLIST FROM #garden WHERE file.name != "Home"\n```\n',
    "Notes/Compost.md": "---\naliases: [Heap]\ntags: [garden/soil]\n---\nCompost is rotted plant "
    "matter that feeds the soil. A hot heap needs two parts of brown to one part of green.\n\n"
    "turned:: weekly\n\n## Trouble\n\nA heap that smells of ammonia has too much green in it. "
    "See [[Tomatoes]] for what it feeds.\n\n![[Greenhouse#Heating]]\n",
    "Notes/Tomatoes.md": "---\naliases: [Tomato]\n---\n# Tomatoes\n\nTomatoes need six hours of "
    "sun and a [[Greenhouse|glasshouse]] this far north.[^1] #garden/crops\n\n## Varieties\n\n"
    "These did well:\n\n| Variety | Days | Note |\n| --- | --- | --- |\n| San Marzano | 80 | "
    "[[Compost\\|hungry]] |\n| Sungold | 57 | splits |\n\n[^1]: From the seed packet.\n",
    "Notes/Greenhouse.md": "# Greenhouse\n\nThe greenhouse is an oak frame of 3 by 4 metres on the "
    "south wall.\n\n## Heating\n\nA paraffin heater keeps it above 5 °C on frosty nights.\n",
    "Notes/Money.md": "---\npublish: false\n---\nThe rent for the plot is 90 pounds in arrears.\n",
    **{
        f"Daily/{day}.md": _DAY.format(
            mood=at, day=day, before=_DAYS[at], after=_DAYS[at + 2], log=log
        )
        for at, (day, log) in enumerate(_LOGS.items())
    },
}
