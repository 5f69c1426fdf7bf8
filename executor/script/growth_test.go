package script_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
)

// allocated counts the bytes that the second of two scripts allocates.
func allocated(t *testing.T, d dialect.Dialect, setup, script string) uint64 {
	e, out := open(t, d, time.Now)
	must.Get(0, e.Run(t.Context(), executor.SQL(setup), nil, out))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must.Get(0, e.Run(t.Context(), executor.SQL(script), nil, out))
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTenTimesTheWorkAllocatesAboutTenTimesAsMuch(t *testing.T) {
	const loop = "DECLARE @i int = 0; WHILE @i < %d BEGIN SET @i += 1; "
	const list = "DECLARE @s nvarchar(max) = REPLICATE(CAST('x' AS varchar(max)), 9000); "
	for _, script := range []string{
		list + "SELECT @s += CONCAT(value, SPACE(200)) FROM GENERATE_SERIES(1, %d)",
		list + "SELECT @s = COALESCE(@s + ',', '') + SPACE(200 + value) FROM GENERATE_SERIES(1, %d)",
		"DECLARE @t TABLE (id int IDENTITY PRIMARY KEY, a varchar(2000));" + loop +
			"BEGIN TRAN; INSERT @t VALUES (SPACE(2000)); ROLLBACK; END",
	} {
		few := allocated(t, dialect.SQLServer, "PRINT 1", fmt.Sprintf(script, 50))
		many := allocated(t, dialect.SQLServer, "PRINT 1", fmt.Sprintf(script, 500))
		if many > 15*few {
			t.Errorf("%s allocates %d bytes, and %d for ten times the work", script, few, many)
		}
	}
}

func TestAQueryOfOneLoadReadsNoOther(t *testing.T) {
	const loads = `CREATE TABLE t (a int); DECLARE @i int = 0;
		WHILE @i < %d BEGIN SET @i += 1; INSERT t SELECT 'x' FROM GENERATE_SERIES(1, 20) ON ERROR REDIRECT END`
	for _, query := range []string{
		"DECLARE @id int; SELECT @id = max(load_id) FROM copyinto.loads",
		"DECLARE @id int; SELECT TOP 1 @id = load_id FROM copyinto.loads ORDER BY load_id DESC",
		"DECLARE @n int; SELECT @n = count(*) FROM copyinto.rejects WHERE load_id = 2",
		"DECLARE @n int = (SELECT count(*) FROM copyinto.rejects WHERE load_id >= (SELECT max(load_id) FROM copyinto.loads))",
	} {
		few := allocated(t, dialect.SQLServer, fmt.Sprintf(loads, 3), query)
		many := allocated(t, dialect.SQLServer, fmt.Sprintf(loads, 150), query)
		if many > 2*few {
			t.Errorf("%s allocates %d bytes after 3 loads, and %d after 150", query, few, many)
		}
	}
}

// heapWatcher measures the live heap at each PRINT.
type heapWatcher struct {
	session.Silence
	most uint64
}

func (w *heapWatcher) Print(string) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	w.most = max(w.most, stats.HeapAlloc)
}

func TestKeptRowsAreNotAllInMemory(t *testing.T) {
	const rows = "SELECT REPLICATE('x', 4000) + STR(value) AS a FROM GENERATE_SERIES(1, 5000)"
	for _, script := range []string{
		"DECLARE c CURSOR FOR " + rows + "; OPEN c; PRINT 1",
		"INSERT t EXEC ('" + strings.ReplaceAll(rows, "'", "''") + "; PRINT 1')",
		"INSERT watched OUTPUT inserted.a INTO t " + rows,
	} {
		e, _ := open(t, dialect.SQLServer, time.Now)
		before, during := &heapWatcher{}, &heapWatcher{}
		for _, setup := range []string{
			"CREATE TABLE t (a varchar(max)); CREATE TABLE watched (a varchar(max))",
			"CREATE TRIGGER watch ON watched AFTER INSERT AS PRINT 1", "PRINT 1",
		} {
			must.Get(0, e.Run(t.Context(), executor.SQL(setup), nil, before))
		}
		must.Get(0, e.Run(t.Context(), executor.SQL(script), nil, during))
		if during.most == 0 || during.most > before.most+10<<20 {
			t.Errorf("%s: 20 MB of rows took the heap from %d to %d bytes", script, before.most, during.most)
		}
	}
}

func TestAStatementDoesNotGoThroughTheCatalog(t *testing.T) {
	const script = `INSERT t VALUES (1); UPDATE x SET a = 2 FROM t x; PRINT OBJECT_ID('missing');
		DECLARE @v TABLE (a int); BEGIN TRAN; DELETE t; ROLLBACK; SELECT count(*) AS n INTO #n FROM copyinto.loads`
	beside := func(tables int) uint64 {
		var setup strings.Builder
		for i := range tables {
			fmt.Fprintf(&setup, "CREATE TABLE other%d (a int PRIMARY KEY REFERENCES t0); ", i)
		}
		return allocated(t, dialect.SQLServer,
			"CREATE TABLE t (a int); CREATE TABLE t0 (a int PRIMARY KEY);"+setup.String(), script)
	}
	if few, many := beside(1), beside(300); many > few*3/2 {
		t.Errorf("the statements allocate %d bytes beside one table, and %d beside 300", few, many)
	}
}
