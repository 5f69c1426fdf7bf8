package main

import (
	"path/filepath"
	"testing"

	"copyinto/repl/client"
)

// The first release's caseless indexes stop at a NUL. A write builds them again, and so does the next if that one is
// undone.
func TestFirstReleasesKeysComeToReadPastANul(t *testing.T) {
	dir, _ := unpack(t, filepath.Join(releases, "0.1.0.zip"))
	const insert = "INSERT city (name) VALUES ('a' + CHAR(0) + 'x'), ('a' + CHAR(0) + 'y') "
	loadIn(t, dir, client.StatusDone, "--dialect", "sqlserver", "-c", "BEGIN TRAN "+insert+"ROLLBACK "+insert)
	const duplicate = "INSERT city (name) VALUES ('A' + CHAR(0) + 'X')"
	_, messages := loadIn(t, dir, client.StatusFailed, "--dialect", "sqlserver", "-c", duplicate)
	wantIn(t, messages, "2627", "uq_city")
	path := filepath.Join(dir, "test.db")
	if added := runSQLite(t, path, "SELECT count(*) FROM city WHERE instr(name, char(0))"); added != "2" {
		t.Errorf("the table gained %s rows", added)
	}
	if verdict := runSQLite(t, path, "PRAGMA integrity_check"); verdict != "ok" {
		t.Error(verdict)
	}
}
