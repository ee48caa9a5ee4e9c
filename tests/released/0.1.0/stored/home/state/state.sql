PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    kind TEXT, base TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, base, name)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES('compile','83b58148b64e','raw/metabot-inbox/kettle-17a075ab.json','{"kind":"compile","base":"83b58148b64e","path":"raw/metabot-inbox/kettle-17a075ab.json","due":1798231244.2510493,"version":"77db66ad95f65918cf069eb460314683c56d4dd87833363e86a00b410c49c414","since":1798231244.2880592}');
INSERT INTO "entries" VALUES('mark','83b58148b64e','device raw','65024');
INSERT INTO "entries" VALUES('mark','83b58148b64e','last learn','2026-12-25T20:40:44+00:00');
INSERT INTO "entries" VALUES('mark','83b58148b64e','paused','yes');
INSERT INTO "entries" VALUES('mark','de30451cade8','device raw','65024');
INSERT INTO "entries" VALUES('mark','de30451cade8','last learn','2026-12-25T20:40:44+00:00');
COMMIT;
