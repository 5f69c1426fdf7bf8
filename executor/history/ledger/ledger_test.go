package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

type mainFile struct {
	identity string
	commits  map[int64]int64
}

func (m *mainFile) Identity() (string, error) { return m.identity, nil }

func (m *mainFile) LastLoad() (int64, error) {
	return slices.Max(append(slices.Collect(maps.Keys(m.commits)), 0)), nil
}

func (m *mainFile) CommittedLoads(int64) (map[int64]int64, error) { return m.commits, nil }

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

func open(t testing.TB) (*Ledger, *mainFile) {
	main := &mainFile{"one", map[int64]int64{}}
	l := Open(filepath.Join(t.TempDir(), "a b?#%.db.copyinto"), main)
	t.Cleanup(func() { must.Do(l.Close()) })
	return l, main
}

func ordersPlan() *plan.Load {
	p := &plan.Load{Statement: plan.BulkInsert, Dialect: dialect.SQLServer, Columns: []plan.Column{{Name: "qty"}}}
	p.Target = &catalog.Table{ID: 7, Name: catalog.Name{Object: "orders"}}
	p.Format.Delimited.FieldTerminator = "\xf9"
	p.Input.Locations = []plan.Location{
		{URL: plan.ParseURL("https://a.example/c?sig=hunter2"), Credentials: map[string]string{"SECRET": "hunter2"}},
	}
	return p
}

var (
	divisionByZero = &diag.Kind{
		Text:      "cannot divide {1}",
		Snowflake: diag.Snowflake{Code: 100051, State: "22012", Text: "Division by zero"},
	}
	sampleReject = fault.Reject{
		Line: 3, Record: 2, Row: 1, Offset: 9, Fields: 2, Last: true,
		Raw: []byte("1\xf9\x00\xff\r\n"), Text: []byte("1ù"),
		Faults: []fault.Fault{
			{Kind: fault.Conversion, Field: 2, Column: 1, Offset: 2, Value: "\x00\xff", Err: divisionByZero.New("1")},
			{Kind: fault.ColumnCount, Detail: fault.TooManyFields, Constraint: "pk"},
		},
	}
)

func loadWithReject(l *Ledger) *Load {
	r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
	must.Do(r.Reject(&sampleReject))
	r.File(0, File{Name: "a.csv", Status: Failed, Parsed: 1, Rejected: 1, Header: []string{"id", ""}})
	must.Do(r.Save())
	must.Do(r.End(noon, nil))
	return must.Get(l.Find(Filter{ID: r.Load.ID}))
}

func TestRejectsComeBackExactlyAndWithoutSecrets(t *testing.T) {
	l, _ := open(t)
	load := loadWithReject(l)
	rejects := must.Get(l.Rejects(load))
	defer rejects.Close()
	if got := must.Get(rejects.Next()); !reflect.DeepEqual(*got, sampleReject) {
		t.Errorf("got %+v\nwant %+v", *got, sampleReject)
	}
	p := rejects.Plan
	if p.Format.Delimited.FieldTerminator != "\xf9" || p.Dialect != dialect.SQLServer || p.Target.ID != 7 {
		t.Errorf("the plan came back as %+v", p)
	}
	if header := load.Files[0].Header; !slices.Equal(header, []string{"id", ""}) {
		t.Errorf("the header came back as %q", header)
	}
	if bytes.Contains(must.Get(os.ReadFile(l.rejectsPath(load.ID))), []byte("hunter2")) {
		t.Error("the rejected-row file holds a secret")
	}
	if freed := must.Get(l.Clear()); freed == 0 || must.Get(l.Rejects(load)) != nil {
		t.Errorf("Clear freed %d bytes, or left the rejects", freed)
	}
}

func TestARecordLongerThanTheBufferComesBackAmongTheOthers(t *testing.T) {
	l, _ := open(t)
	long := sampleReject
	long.Raw = slices.Repeat([]byte("ab"), rejectsBuffer)
	written := []*fault.Reject{&sampleReject, &long, &sampleReject}
	r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
	for _, reject := range written {
		must.Do(r.Reject(reject))
	}
	r.File(0, File{Name: "a.csv", Status: Failed, Parsed: 3, Rejected: 3})
	must.Do(r.Save())
	must.Do(r.End(noon, nil))
	rejects := must.Get(l.Rejects(must.Get(l.Find(Filter{ID: r.Load.ID}))))
	defer rejects.Close()
	for i, want := range written {
		if got := must.Get(rejects.Next()); !reflect.DeepEqual(got, want) {
			t.Errorf("reject %d came back with %d bytes, and faults %v", i, len(got.Raw), got.Faults)
		}
	}
}

func TestStatusFollowsTheMainFile(t *testing.T) {
	for _, c := range []struct {
		committed map[int64]int64
		want      string
	}{
		{map[int64]int64{1: 15}, "Loaded 10 0, Partially loaded 5 0, Loaded 0 0"},
		{map[int64]int64{1: 4}, "Partially loaded 4 6, Rolled back 0 5, Loaded 0 0"},
		{nil, "Rolled back 0 10, Rolled back 0 5, Rolled back 0 0"},
	} {
		l, main := open(t)
		r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
		r.File(0, File{Status: Loaded, Parsed: 10, Loaded: 10})
		r.File(1, File{Status: PartiallyLoaded, Parsed: 6, Loaded: 5, Rejected: 1})
		r.File(2, File{Status: Loaded})
		must.Do(r.Save()) // and no End, as when the process is killed
		main.commits = c.committed
		var got []string
		for _, f := range must.Get(l.Find(Filter{})).Files {
			got = append(got, fmt.Sprint(f.Status, " ", f.Loaded, " ", f.Skipped()))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("with commits %v: got %q, want %q", c.committed, got, c.want)
		}
	}
}

func TestAKilledLoadShowsOnlyTheRejectsThatItCounted(t *testing.T) {
	l, _ := open(t)
	r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
	must.Do(r.Reject(&sampleReject))
	r.File(0, File{Parsed: 1, Rejected: 1})
	must.Do(r.Save())
	must.Do(r.Reject(&sampleReject))
	must.Do(r.rejects.close())
	read := 0
	must.Do(must.Get(l.Rejects(must.Get(l.Find(Filter{})))).Each(func(*fault.Reject) error {
		read++
		return nil
	}))
	if read != 1 {
		t.Errorf("read %d rejects, and the log counts 1", read)
	}
}

func TestALostLogOrDatabaseDoesNotConfuseTheOther(t *testing.T) {
	l, main := open(t)
	main.commits[41] = 1
	if id := loadWithReject(l).ID; id != 42 {
		t.Errorf("the first load of a new log got id %d, which the main file may hold", id)
	}
	main.identity = "two"
	if loads := must.Get(l.Loads(Filter{})); len(loads) != 0 {
		t.Errorf("a new database shows %d loads of the old one", len(loads))
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	l, _ := open(t)
	must.Get(l.Loads(Filter{}))
	must.Get(l.Clear())
	must.Do(l.LogQuery(&Query{Type: "SELECT", Start: noon, End: noon}))
	must.Do(l.Close())
	if _, err := os.Stat(l.dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder exists: %v", err)
	}
}

func TestQueriesOutliveTheProcessNewestFirst(t *testing.T) {
	l, _ := open(t)
	const count = 9000 // several batches
	query := func(n int64) *Query {
		return &Query{
			ID: fmt.Sprint(n), Text: strings.Repeat("x", 99), Type: "INSERT", Start: noon, End: noon.Add(time.Second),
			Rows: n,
		}
	}
	for n := range int64(count) {
		must.Do(l.LogQuery(query(n)))
		if n == count-10 {
			must.Do(l.Close())
		}
	}
	next := int64(count)
	for q, err := range l.Queries() {
		next--
		if err != nil || *q != *query(next) {
			t.Fatalf("got %+v, %v; want query %d", q, err, next)
		}
	}
	if next != 0 {
		t.Errorf("%d queries are missing", next)
	}
}

func TestLedgersOnOneFolderNeverShareAnID(t *testing.T) {
	l, main := open(t)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			other := Open(l.dir, main)
			for range 10 {
				if _, err := other.Begin(ordersPlan(), Load{Started: noon}); err != nil {
					return err
				}
			}
			return other.Close()
		})
	}
	must.Do(group.Wait())
	if loads := must.Get(l.Loads(Filter{})); len(loads) != 40 {
		t.Errorf("got %d loads, want 40", len(loads))
	}
}

func TestNewerAndDamagedFilesAreRefused(t *testing.T) {
	l, _ := open(t)
	load := loadWithReject(l)
	path := l.rejectsPath(load.ID)
	whole := must.Get(os.ReadFile(path))
	read := func(content []byte) error {
		must.Do(os.WriteFile(path, content, 0o600))
		rejects, err := l.Rejects(load)
		if err != nil {
			return err
		}
		return rejects.Each(func(*fault.Reject) error { return nil })
	}
	if err := read(whole[:len(whole)-1]); !Damaged.Is(err) {
		t.Errorf("a file cut short gave %v", err)
	}
	whole[len(rejectsSignature)] = ignoringVersion + 1
	if err := read(whole); !NewerFormat.Is(err) {
		t.Errorf("a newer rejected-row file gave %v", err)
	}
	must.Get(l.log.Exec("PRAGMA user_version = 99"))
	must.Do(l.Close())
	if _, err := l.Loads(Filter{}); !NewerFormat.Is(err) {
		t.Errorf("a newer log gave %v", err)
	}
}

func TestARejectCostsNoAllocation(t *testing.T) {
	l, _ := open(t)
	r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
	if n := testing.AllocsPerRun(20_000, func() { must.Do(r.Reject(&sampleReject)) }); n != 0 {
		t.Errorf("%v allocations a reject", n)
	}
	must.Do(r.End(noon, nil))
}

func BenchmarkReject(b *testing.B) {
	l, _ := open(b)
	r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
	reject := fault.Reject{Raw: make([]byte, 70), Faults: []fault.Fault{{Kind: fault.Conversion, Value: "12x"}}}
	b.SetBytes(int64(len(reject.Raw)))
	for b.Loop() {
		must.Do(r.Reject(&reject))
	}
	must.Do(r.End(noon, nil))
}

func BenchmarkCleanLoad(b *testing.B) {
	l, _ := open(b)
	for b.Loop() {
		r := must.Get(l.Begin(ordersPlan(), Load{Started: noon}))
		r.File(0, File{Name: "a.csv", Status: Loaded})
		must.Do(r.Save())
		must.Do(r.End(noon, nil))
	}
}
