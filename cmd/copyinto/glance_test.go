//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/mattn/go-runewidth"

	"copyinto/grammar/must"
)

const messyScript = `CREATE TABLE orders (id INT, customer VARCHAR(20), ordered DATE, qty INT);
CREATE STAGE landing URL = 's3://acme-landing/feeds/orders/' FILE_FORMAT = (SKIP_HEADER = 1);
COPY INTO orders FROM @landing VALIDATION_MODE = RETURN_ERRORS;
COPY INTO orders FROM @landing ON_ERROR = CONTINUE;
`

const messyMount = "s3://acme-landing/feeds/orders=feed"

// writeMessyFolder writes six files of 1,000 rows. The second has 50 bad numbers, the third 200 bad dates in one
// stretch, the fourth 40 rows with a field too many, and the fifth 2 long names.
func (w *workplace) writeMessyFolder() {
	for day := 1; day <= 6; day++ {
		text := "id,customer,ordered,qty\n"
		for row := 1; row <= 1000; row++ {
			customer, ordered, qty := "Øster Marine", fmt.Sprintf("2026-03-0%d", day), "7"
			switch {
			case day == 2 && row%20 == 0:
				qty = "N/A"
			case day == 3 && row > 600 && row <= 800:
				ordered = "03.03.2026"
			case day == 4 && row%25 == 0:
				customer = "Smith, Jones"
			case day == 5 && row%500 == 0:
				customer = "The Amalgamated Society of Boilermakers and Shipwrights"
			}
			text += fmt.Sprintf("%d,%s,%s,%s\n", day*1000+row, customer, ordered, qty)
		}
		w.write(fmt.Sprintf("feed/orders_2026-03-0%d.csv", day), text)
	}
	w.write("load.sql", messyScript)
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// onTerminal runs the program on a terminal, and returns the screen's text. stdout, unless nil, takes the results.
func (w *workplace) onTerminal(columns uint16, stdout io.Writer, args ...string) string {
	p := w.command(args...)
	p.Stdout, p.Stderr = stdout, nil
	screen := must.Get(pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 24, Cols: columns}))
	defer screen.Close()
	text, _ := io.ReadAll(screen) // a terminal ends with an error
	_ = p.Wait()
	return strings.ReplaceAll(colours.ReplaceAllString(string(text), ""), "\r\n", "\n")
}

func (w *workplace) expectToFit(screen string, columns uint16, lines int) {
	w.Helper()
	for line := range strings.Lines(screen) {
		isFixedSQL := strings.Contains(line, "    COPY INTO") // it is left whole, to be copied
		if runewidth.StringWidth(strings.TrimSuffix(line, "\n")) > int(columns) && !isFixedSQL {
			w.Errorf("a line is wider than %d columns: %s", columns, line)
		}
	}
	if strings.Count(screen, "\n") > lines {
		w.Errorf("more than %d lines:\n%s", lines, screen)
	}
}

func TestMessyFolderFitsOneScreen(t *testing.T) {
	t.Parallel()
	for _, columns := range []uint16{80, 130} {
		w := newWorkplace(t)
		w.writeMessyFolder()
		run := func(args ...string) string {
			return w.onTerminal(columns, nil, append(args, "--db", "a.db", "--mount", messyMount)...)
		}
		screen := run("load.sql")
		w.expectToFit(screen, columns, 31)
		_, load, _ := strings.Cut(screen, "ORDERS: 5,708 rows loaded, 292 rejected, from 6 files (load 2)\n")
		w.expectToFit(load, columns, 22)
		wantIn(t, strings.Join(strings.Fields(load), " "),
			"orders_2026-03-01.csv 1,000 loaded orders_2026-03-02.csv 950 loaded 50 rejected",
			`200 ORDERED "03.03.2026" is not a date`, `50 QTY "N/A" is not a number`,
			"40 the record has 5 fields, not 4", "is too long for VARCHAR(20)", "03-03.csv:602",
			"1 ORDERS 0 292 0 Validated 2 ORDERS 5,708 292 0 Partially loaded")
		wantIn(t, screen, "Table ORDERS successfully created.\n", "ORDERS: 6,000 rows checked, 292 rejected")

		for command, parts := range map[string][]string{
			".loads":          {"5,708", "Partially loaded"},
			".rejects orders": {"200  ORDERED", "3601,Øster Marine,03.03.2026,7", "WHERE load_id = 2"},
			".why 2":          {"load.sql:4:1", `fix: NULL_IF = ('\\N', 'N/A')`, "292 rejects before, 242 after"},
		} {
			screen := run("-c", command)
			w.expectToFit(screen, columns, 22)
			wantIn(t, screen, parts...)
		}
	}
}

func TestResultsThatLeaveATerminalAreWhole(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.writeMessyFolder()
	var results strings.Builder
	screen := w.onTerminal(80, &results, "--mount", messyMount, "load.sql")
	wantIn(t, screen, "5,708 rows loaded")
	wantIn(t, results.String(), "| status", "first_error_column_name", "PARTIALLY_LOADED")
	if got := strings.Count(results.String(), "| 22018"); got != 50 {
		t.Errorf("the validation has %d bad numbers", got)
	}
	wantIn(t, w.onTerminal(80, nil, "--mount", messyMount, "--format", "csv", "load.sql"), "file,status,rows_parsed")
}

func TestTerminalSaysARepeatedMessageOnce(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("data/a.csv", "1,5\n2,x\n3,y\n4,6\n")
	w.write("load.sql", "CREATE TABLE t (id int, qty int);\n"+
		strings.Repeat("BULK INSERT t FROM 'C:\\in\\a.csv' WITH (FIELDTERMINATOR = ',');\n", 3)+
		"UPDATE t SET qty = 1; PRINT 'the end';")
	args := []string{"--mount", `C:\in=data`, "--fail-on", "hazards", "load.sql"}
	screen := w.onTerminal(130, nil, args...)
	wantIn(t, screen, "(Msg 4864)", "(6 rows affected)", "the end", "warning: 3 times in all: rows ending in LF alone",
		"(--fail-on hazards)")
	wantIn(t, strings.Join(strings.Fields(screen), " "), "3 t 2 2 1 Partially loaded")
	if strings.Count(screen, "(first at") != 1 || strings.Contains(screen, "Level 16") {
		t.Errorf("the screen repeats itself:\n%s", screen)
	}
	piped := w.expect(w.command(args...), 3)
	if strings.Count(piped, "(first at") != 3 || strings.Count(piped, "Msg 4864, Level 16") != 6 {
		t.Errorf("a pipe lacks messages:\n%s", piped)
	}
}

func TestOverviewShowsARollback(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", "1\n")
	screen := w.onTerminal(80, nil, "-c", `CREATE TABLE t (id INT); COPY INTO t FROM 'a.csv';
		BEGIN; COPY INTO t FROM 'a.csv' FORCE = TRUE; INSERT INTO t VALUES (2), (3); ROLLBACK;`)
	wantIn(t, strings.Join(strings.Fields(screen), " "), "2 rows inserted", "1 T 1 0 0 Loaded 2 T 0 0 0 Rolled back")
}

func TestWhyNeedsTheFilesAsTheyWere(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("in/a.csv", "id\n1\n2\n")
	run := func(status int, sql string, fragments ...string) {
		w.expect(w.command("--db", "a.db", "--mount", "@s=in", "-c", sql), status, fragments...)
	}
	run(0, "CREATE TABLE t (id INT); COPY INTO t FROM @s ON_ERROR = CONTINUE")
	w.write("in/later.csv", "id\n3\n")
	run(0, ".why", "SKIP_HEADER = 1", "Proven on 2 rows")
	must.Do(os.Chtimes(w.path("in/a.csv"), time.Time{}, time.Now().Add(time.Hour)))
	run(1, ".why t", "a file has changed since load 1 read it")
	must.Do(os.Remove(w.path("in/a.csv")))
	run(1, ".why 1", "a.csv, which load 1 read, is no longer there")
}

func TestTerminalGroupsALongListOfErrors(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.writeMessyFolder()
	const from = " FROM TABLE(VALIDATE(orders, JOB_ID => '_last'))"
	run := func(stdout io.Writer, sql string) string {
		screen := w.onTerminal(80, stdout, "--quiet", "--mount", messyMount, "load.sql", "-c", sql)
		return screen[strings.LastIndex(screen, "(load 2)"):]
	}
	screen := run(nil, "SELECT *"+from)
	w.expectToFit(screen, 80, 22)
	_, list, _ := strings.Cut(strings.Join(strings.Fields(screen), " "), "292 errors, by cause")
	wantIn(t, list, "200 ORDERED Date", "03.csv:602", "50 QTY Numeric value", "40 ", "2 CUSTOMER", "hint: name the")
	wantIn(t, run(nil, "SELECT *"+from+" WHERE code = 100038"), "50 errors, by cause")

	var piped strings.Builder
	run(&piped, "SELECT *"+from+" WHERE code = 100038")
	for output, want := range map[string]int{
		run(nil, "SELECT *"+from+" WHERE code = 100038 LIMIT 10"): 10,
		run(nil, "SELECT line, code"+from+" WHERE code = 100038"): 50,
		piped.String(): 100, // the script's own validation has them too
	} {
		if got := strings.Count(output, "100038"); got != want {
			t.Errorf("%d rows are shown, not %d:\n%s", got, want, output)
		}
	}
}

func TestWhyNamesTheFlagsForALoadOfTheLoadCommand(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", "id,day\n1,2026-03-21\nN/A,2026-03-22\n3,46053\nN/A,2026-03-24\n5x,2026-03-25\n")
	w.expect(w.command("--db", "a.db", "-c", "CREATE TABLE t (id INT, day DATE)"), 0)
	load := []string{"load", "a.csv", "--table", "t", "--db", "a.db"}
	why := func(wanted ...string) { w.expect(w.command("--db", "a.db", "-c", ".why t"), 0, wanted...) }

	w.expect(w.command(load...), 1)
	why(`--null="N/A"`, "a.csv:3", "the load stopped", "--dry-run")
	w.expect(w.command(append(load, "--dry-run")...), 1)
	why("2 rows", `--null="N/A"`, "--date-format serial", `"5x"`, "--max-errors", "4 rejects in 5 rows")
	w.expect(w.command(append(load, "--null=N/A", "--null=5x", "--null=46053")...), 0)
	why("load 3 rejected no rows")
}

func TestDoctorBlamesOnlyTheFilesAndRowsAtFault(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	const sound = "1,2026-03-21,5,6\n2,2026-03-22,5,6\n3,2026-03-23,5,6\n"
	w.write("in/a.csv", sound+"4,24.03.2026,N/A,6\n5,25.03.2026,N/A,6\n6,2026-03-26,5,6\n")
	w.write("in/b.csv", sound)
	w.write("in/c.csv", sound+"4,2026-03-24,5,N/A\n")
	w.write("load.sql", "CREATE TABLE t (id INT, day DATE, qty INT, price INT); COPY INTO t FROM @s")
	screen := w.onTerminal(130, nil, "doctor", "--mount", "@s=in", "load.sql")
	wantIn(t, strings.Join(strings.Fields(screen), " "), `the file writes NULL as "N/A" (in 2 files)`,
		"2 DAY is written as YYYY-MM-DD, or as DD.MM.YYYY a.csv:4 4,24.03.2026")
}

func TestDoctorBlamesOnlyTheFilesOfRejectsThatItLeaves(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("in/a.csv", "1,5\n2,6\n")
	w.write("in/b.csv", "3,7\n4,0\n")
	w.write("in/c.csv", "5,8\n6,9\n")
	w.write("load.sql", "CREATE TABLE t (id INT, share FLOAT); COPY INTO t FROM (SELECT $1, 1 / $2 FROM @s)")
	w.expect(w.command("doctor", "--mount", "@s=in", "--format", "jsonl", "load.sql"), 3, `"files":["b.csv"]`)
}

func TestDoctorBlamesOnlyTheFilesOfHazardsThatItLeaves(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	sound := strings.Repeat("1;1.5\n", 30)
	w.write("in/a.csv", sound)
	w.write("in/b.csv", sound+"4;8.123456\n")
	w.write("in/c.csv", sound+"x;1\n")
	w.write("in/d.csv", sound+"5;9.123456\n")
	w.write("load.sql", "CREATE TABLE t (id int, qty decimal(9,2)); COPY INTO t FROM 'in/'")
	w.expect(w.command("doctor", "--dialect", "fabric", "--format", "jsonl", "load.sql"), 3,
		`the surplus digits are cut off","files":["in/b.csv","in/d.csv"]`, `"proven":false`)
}
