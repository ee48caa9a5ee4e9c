PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    kind TEXT, base TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, base, name)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES('embed','71eeb9b27cb3','','{"kind":"embed","base":"71eeb9b27cb3","due":1798519804.4764867,"since":1798519804.4764948}');
INSERT INTO "entries" VALUES('mark','71eeb9b27cb3','device raw','65024');
INSERT INTO "entries" VALUES('mark','71eeb9b27cb3','last learn','2026-12-29T04:50:04+00:00');
INSERT INTO "entries" VALUES('mark','71eeb9b27cb3','paused','yes');
INSERT INTO "entries" VALUES('mark','fffaa18cf38d','device raw','65024');
INSERT INTO "entries" VALUES('mark','fffaa18cf38d','last learn','2026-12-29T04:50:04+00:00');
INSERT INTO "entries" VALUES('plan','71eeb9b27cb3','','{"kind":"plan","base":"71eeb9b27cb3","due":1798519804.3470068,"since":1798519804.3470125}');
COMMIT;
