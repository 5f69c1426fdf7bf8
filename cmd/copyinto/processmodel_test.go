//go:build unix

package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"copyinto/grammar/must"
)

var (
	mixRuns = flag.Int("mix-runs", 12, "how many processes each worker of the model test starts")
	mixSeed = flag.Uint64("mix-seed", 1, "the seed of that test's statements")
)

const (
	mixWorkers, stepsPerRun, stagedFiles, rowsPerStagedFile = 4, 5, 40, 3

	// Each row takes a value of the sequence while it is written, which puts all rows and renames in one order.
	createLive = `CREATE TABLE live (step int, n int, place bigint DEFAULT NEXT VALUE FOR places,
		id int IDENTITY, version rowversion);`
	rowColumns = "step, n, place, id, CAST(version AS bigint)"
)

// mixStep is one transaction. What it shows are lines of CSV, which start with a word that says what they are.
type mixStep struct {
	number int
	sql    string
	// rows is how many the step writes to the table live; loaded, how many it commits by a load.
	rows, loaded int
	// stagedFile is the file that it asks COPY for, or "".
	stagedFile string
}

// mixRow is a row that was in the table live, for however short a time.
type mixRow struct {
	step, n, place, id, version int
	// table is where the row is at the end; "" if it was deleted or rolled back.
	table string
}

// mixAccount is what the processes said that they did.
type mixAccount struct {
	sync.Mutex
	done []mixStep
	rows []mixRow
	// taken are the places that went to no row; renamed, by its place, the name that each rename gave to live.
	taken   []int
	renamed map[int]string
	// quickRows counts the rows that the load command put in each table.
	quickRows map[string]int
	// refused counts the processes that gave up waiting for the lock.
	refused int
}

func (w *workplace) serverStep(random *rand.Rand, number int) mixStep {
	step := mixStep{number: number, rows: 1 + random.IntN(20)}
	write := fmt.Sprintf("INSERT live (step, n) SELECT %d, value FROM GENERATE_SERIES(1, %d);", number, step.rows)
	if random.IntN(2) == 0 {
		var text []byte
		for n := range step.rows {
			text = fmt.Appendf(text, "%d,%d,,,\r\n", number, n+1)
		}
		name := fmt.Sprintf("%d.csv", number)
		w.write(name, string(text))
		write, step.loaded = "BULK INSERT live FROM '"+name+"' WITH (FIELDTERMINATOR = ',');", step.rows
	}
	show := fmt.Sprintf("SELECT 'gone', %s FROM live WHERE step = %d;", rowColumns, number)
	rename := fmt.Sprintf("SELECT 'renamed', NEXT VALUE FOR places, %d; EXEC sp_rename 'live', 'old_%[1]d';", number)
	rename += createLive
	switch random.IntN(10) {
	case 0:
		step.sql, step.loaded = "BEGIN TRAN;"+write+show+"ROLLBACK;", 0
	case 1:
		step.sql, step.loaded = "BEGIN TRAN; SAVE TRAN here;"+write+show+"ROLLBACK TRAN here; COMMIT;", 0
	case 2:
		step.sql = "BEGIN TRAN;" + rename + write + "COMMIT;"
	case 3:
		undone := strings.Replace(rename, "renamed", "taken", 1)
		step = mixStep{number: number, sql: "BEGIN TRAN;" + undone + "ROLLBACK;"}
	case 4:
		step = mixStep{number: number, sql: fmt.Sprintf(`DELETE live OUTPUT 'gone', deleted.step, deleted.n,
			deleted.place, deleted.id, CAST(deleted.version AS bigint) WHERE id %% 7 = %d;`, random.IntN(7))}
	case 5:
		step = mixStep{number: number, sql: "DECLARE @n bigint = NEXT VALUE FOR places; SELECT 'taken', @n;"}
	default:
		step.sql = write
	}
	step.sql += fmt.Sprintf("\nGO\nSELECT 'done', %d;\nGO\n", number)
	return step
}

func snowflakeStep(random *rand.Rand, number int) mixStep {
	step := mixStep{number: number}
	switch random.IntN(4) {
	case 0:
		step.sql = "SELECT 'taken', places.NEXTVAL FROM TABLE(GENERATOR(ROWCOUNT => 3));"
	case 1:
		step.sql, step.rows = fmt.Sprintf("INSERT INTO live (step, n) VALUES (%d, 1), (%[1]d, 2);", number), 2
	case 2:
		// The definition commits the transaction.
		step.sql = "BEGIN; SELECT 'taken', places.NEXTVAL; CREATE OR REPLACE TABLE snapshot AS SELECT step FROM live;"
	default:
		step.stagedFile = fmt.Sprintf("%d.csv", random.IntN(stagedFiles))
		step.sql = "COPY INTO once FROM @s/" + step.stagedFile + ";"
	}
	step.sql += fmt.Sprintf("\nSELECT 'done', %d;\n", number)
	return step
}

// runMixed runs a process, and reports whether it succeeded.
// The only failure allowed is a wait for the lock that ran out.
func (w *workplace) runMixed(account *mixAccount, args ...string) (results string, succeeded bool) {
	p := w.command(append(args, "--db", "a.db", "--format", "csv", "--mount", "@s=stage")...)
	var shown bytes.Buffer
	p.Stdout = &shown
	err := p.Run()
	account.Lock()
	defer account.Unlock()
	switch {
	case err == nil:
	case strings.Contains(p.output.String(), "is locked by another process"):
		account.refused++
	default:
		w.Errorf("%q: %v\n%s", args, err, &p.output)
	}
	return shown.String(), err == nil
}

func (w *workplace) work(account *mixAccount, worker int) {
	random := rand.New(rand.NewPCG(*mixSeed, uint64(worker)))
	for run := range *mixRuns {
		kind := random.IntN(6)
		if kind == 0 {
			table := "quick_" + strconv.Itoa(run/3)
			_, succeeded := w.runMixed(account, "load", "stage/0.csv", "--no-header",
				"--table", table, "--dialect", "sqlserver")
			account.addQuickLoad(table, succeeded)
			continue
		}
		dialect, script, steps := "sqlserver", "", []mixStep(nil)
		for i := range stepsPerRun {
			number := (run*mixWorkers+worker)*stepsPerRun + i
			if kind == 1 {
				dialect, steps = "snowflake", append(steps, snowflakeStep(random, number))
			} else {
				steps = append(steps, w.serverStep(random, number))
			}
			script += steps[i].sql
		}
		results, _ := w.runMixed(account, "--dialect", dialect, "-c", script)
		account.addResults(steps, results)
	}
}

func (a *mixAccount) addQuickLoad(table string, succeeded bool) {
	a.Lock()
	defer a.Unlock()
	if succeeded {
		a.quickRows[table] += rowsPerStagedFile
	}
}

// addResults counts what a step showed only if the step came to its end.
func (a *mixAccount) addResults(steps []mixStep, results string) {
	a.Lock()
	defer a.Unlock()
	var shown []string
	for line := range strings.Lines(results) {
		shown = append(shown, line)
		if strings.HasPrefix(line, "done,") {
			a.addLines(shown)
			a.done, steps, shown = append(a.done, steps[0]), steps[1:], nil
		}
	}
}

func (a *mixAccount) addLines(lines []string) {
	for _, line := range lines {
		fields := strings.Split(strings.TrimSpace(line), ",")
		number := func(i int) int { return must.Get(strconv.Atoi(fields[i])) }
		switch fields[0] {
		case "taken":
			a.taken = append(a.taken, number(1))
		case "renamed":
			a.renamed[number(1)] = "old_" + fields[2]
		case "gone":
			a.rows = append(a.rows, mixRow{number(1), number(2), number(3), number(4), number(5), ""})
		case "kept":
			a.rows = append(a.rows, mixRow{number(1), number(2), number(3), number(4), number(5), fields[6]})
		}
	}
}

// TestProcessesAccountForEveryRowAndValue runs random statements from several processes at once on one database.
func TestProcessesAccountForEveryRowAndValue(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	for i := range stagedFiles {
		w.write(fmt.Sprintf("stage/%d.csv", i), numbered(i*rowsPerStagedFile, (i+1)*rowsPerStagedFile, 0))
	}
	const createOthers = "CREATE SEQUENCE places START WITH 1; CREATE TABLE once (id int, note varchar(40));"
	w.expect(w.inDialect("sqlserver", createOthers+createLive), 0)
	account := &mixAccount{renamed: map[int]string{}, quickRows: map[string]int{}}
	var workers sync.WaitGroup
	for worker := range mixWorkers {
		workers.Go(func() { w.work(account, worker) })
	}
	workers.Wait()

	script := "SELECT 'taken', NEXT VALUE FOR places; SELECT 'kept', " + rowColumns + ", 'live' FROM live;\n"
	for _, table := range account.renamed {
		script += fmt.Sprintf("SELECT 'kept', %s, '%s' FROM %[2]s;\n", rowColumns, table)
	}
	w.write("final.sql", script)
	results, _ := w.runMixed(account, "--dialect", "sqlserver", "final.sql")
	account.addLines(slices.Collect(strings.Lines(results)))

	w.checkRows(account)
	w.checkCounters(account)
	w.checkLoads(account)
	w.expectSound()
	t.Logf("%d processes, %d transactions, %d rows, %d renames, %d other sequence values, %d gave up on the lock",
		mixWorkers**mixRuns, len(account.done), len(account.rows), len(account.renamed), len(account.taken),
		account.refused)
}

// checkRows finds each row that a step wrote exactly once, and no other.
func (w *workplace) checkRows(a *mixAccount) {
	found := map[int][]int{}
	for _, row := range a.rows {
		found[row.step] = append(found[row.step], row.n)
	}
	for _, step := range a.done {
		w.checkSeries(fmt.Sprintf("the rows of step %d", step.number), found[step.number], 1, true)
		if len(found[step.number]) != step.rows {
			w.Errorf("%d rows, want %d, of:\n%s", len(found[step.number]), step.rows, step.sql)
		}
		delete(found, step.number)
	}
	if len(found) > 0 {
		w.Errorf("rows of steps that failed: %v", found)
	}
}

// checkCounters also sees that each row is in the table that was named live when it was written.
func (w *workplace) checkCounters(a *mixAccount) {
	places, versions, renames := slices.Clone(a.taken), []int(nil), []int(nil)
	for place := range a.renamed {
		places, renames = append(places, place), append(renames, place)
	}
	slices.Sort(renames)
	ids := map[string][]int{}
	for _, row := range a.rows {
		table := "live"
		if next, _ := slices.BinarySearch(renames, row.place); next < len(renames) {
			table = a.renamed[renames[next]]
		}
		if cmp.Or(row.table, table) != table {
			w.Errorf("%+v belongs in %s", row, table)
		}
		places, versions = append(places, row.place), append(versions, row.version)
		ids[table] = append(ids[table], row.id)
	}
	// A commit that gives up on the lock may have used values that nobody saw.
	gapless := a.refused == 0
	w.checkSeries("the sequence", places, 1, gapless)
	w.checkSeries("rowversion", versions, 2001, gapless)
	for table, values := range ids {
		w.checkSeries("the identity of "+table, values, 1, gapless)
	}
}

func (w *workplace) checkSeries(what string, values []int, next int, gapless bool) {
	slices.Sort(values)
	for _, v := range values {
		if v < next || gapless && v != next {
			w.Errorf("%s: %d comes in the place of %d", what, v, next)
			return
		}
		if v != next {
			w.Logf("%s skips from %d to %d", what, next, v)
		}
		next = v + 1
	}
}

// checkLoads compares the tables of COPY and of the load command, and the history, with the loads that succeeded.
func (w *workplace) checkLoads(a *mixAccount) {
	loaded, staged := 0, map[string]bool{}
	for _, step := range a.done {
		loaded += step.loaded
		if step.stagedFile != "" {
			staged[step.stagedFile] = true
		}
	}
	copied := len(staged) * rowsPerStagedFile
	w.expectQuery("SELECT COUNT(*), COUNT(DISTINCT id) FROM once", fmt.Sprintf("%d,%[1]d", copied))
	for table, rows := range a.quickRows {
		w.expectQuery("SELECT COUNT(*) FROM "+table, strconv.Itoa(rows))
		loaded += rows
	}
	const history = "SELECT SUM(rows_loaded), COUNT(*) - COUNT(DISTINCT load_id) FROM copyinto.loads"
	w.expectQuery(history, fmt.Sprintf("%d,0", loaded+copied))
}
