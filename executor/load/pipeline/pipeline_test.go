package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"copyinto/executor/files"
	"copyinto/executor/format/delimited"
	"copyinto/executor/format/delimited/scantest"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

var (
	text    = types.Varchar(dialect.Snowflake, 0)
	integer = types.Of(dialect.Snowflake).Int
	csv     = plan.Format{Type: plan.Delimited, Delimited: plan.DelimitedFormat{
		FieldTerminator: ",", RowTerminators: []string{"\r\n", "\n"}, Quote: `"`,
	}}
)

func planOf(format plan.Format, columns ...value.Type) *plan.Load {
	p := &plan.Load{Format: format, Rules: convert.Snowflake}
	for i, t := range columns {
		p.Fields = append(p.Fields, plan.Field{Position: i + 1, Type: t})
		slot := &expr.Slot{T: t, Index: i}
		p.Columns = append(p.Columns, plan.Column{Name: fmt.Sprint("c", i+1), Type: t, Value: slot})
	}
	return p
}

func writeFiles(t testing.TB, dir string, contents ...string) []*files.File {
	t.Helper()
	store, err := files.New(files.Config{WorkDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	var found []*files.File
	for i, content := range contents {
		name := fmt.Sprint(i, ".csv")
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := store.Find(context.Background(), plan.Location{URL: plan.ParseURL(name)})
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, file)
	}
	return found
}

// outcome is what became of one record.
type outcome struct {
	File   int
	Row    []string
	Reject *fault.Reject
}

func readAll(ctx context.Context, config Config) (outcomes []outcome, sightings []fault.Sighting, err error) {
	config.NewRows = func() Rows { return &Values{} }
	run, err := Start(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	defer run.Close()
	for {
		event, err := run.Next(5)
		if errors.Is(err, io.EOF) {
			sightings, _ = run.Findings()
			return outcomes, sightings, nil
		} else if err != nil {
			return outcomes, nil, err
		}
		for i := event.From; i < event.To; i++ {
			var row []string
			for _, v := range event.Rows.(*Values).Row(i) {
				if v.Class() == value.IntClass || v.Class() == value.RealClass {
					row = append(row, fmt.Sprint(v.Class(), v.Float()))
				} else if !v.IsNull() {
					row = append(row, strings.Clone(v.Text()))
				}
			}
			outcomes = append(outcomes, outcome{File: event.File, Row: row})
		}
		switch event.Kind {
		case Rejected:
			outcomes = append(outcomes, outcome{File: event.File, Reject: event.Reject.Clone()})
		case Blank:
			outcomes = append(outcomes, outcome{File: event.File})
		}
	}
}

func TestEveryChunkSizeAgreesWithReference(t *testing.T) {
	const columns = 3
	dir := t.TempDir()
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 2))
		format := scantest.Format(r)
		content := scantest.Text(r, format)
		// Past the scanner's lookahead, so that chunks do get cut.
		if format.Delimited.Stream {
			for len(content) < delimited.New(&format).Lookahead()+1000 {
				content += scantest.Text(r, format)
			}
		}
		want := scantest.Read(format, content)
		config := Config{Plan: planOf(format, text, text, text), Files: writeFiles(t, dir, content)}
		for size := 1; size <= len(content)+1; size += 1 + size/8 + len(content)/100 {
			config.ChunkSize = size
			config.Workers = 1 + config.ChunkSize%4
			got, _, err := readAll(t.Context(), config)
			if err != nil || len(got) != len(want) {
				t.Fatalf("seed %d, chunks of %d: %d records, want %d; error %v",
					seed, config.ChunkSize, len(got), len(want), err)
			}
			offset := 0
			for i, w := range want {
				g := got[i]
				ends, terminator := len(w.Fields), format.Delimited.FieldTerminator
				runsOnToEnd := format.Delimited.RunOn && i == len(want)-1 && ends > 0
				if runsOnToEnd && w.Raw == strings.Join(w.Fields[:ends-1], terminator)+terminator {
					w.Fields = nil // the server loses a last row that ends where its last field starts
				}
				rejected := g.Reject != nil && string(g.Reject.Raw) == w.Raw && g.Reject.Offset == int64(offset)
				if w.Malformed && !rejected ||
					!w.Malformed && !reflect.DeepEqual(g.Row, w.Fields[:min(len(w.Fields), columns)]) {
					t.Fatalf("seed %d, chunks of %d, record %d: got %+v, want %+v", seed, config.ChunkSize, i+1, g, w)
				}
				offset += len(w.Raw)
			}
		}
	}
}

func TestTuningNeverChangesResults(t *testing.T) {
	dir := t.TempDir()
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 3))
		format := scantest.Format(r)
		written := format
		written.Delimited.Quote = scantest.Pick(r, format.Delimited.Quote, `"`)
		contents := make([]string, 1+r.IntN(3))
		for i := range contents {
			for range scantest.Pick(r, 1, 1, 1, 1, 30, 120) {
				contents[i] += scantest.Text(r, written)
			}
		}
		d := &format.Delimited
		d.SkipLines = scantest.Pick[int64](r, 0, 0, 2)
		d.SkipRecords = scantest.Pick[int64](r, 0, 0, 1)
		d.SkipLast = scantest.Pick[int64](r, 0, 0, 3)
		d.LastRecord, d.SkipBlankLines = scantest.Pick[int64](r, 0, 0, 9), r.IntN(3) == 0
		p := planOf(format, scantest.Pick(r, text, integer), types.Varchar(dialect.Snowflake, 12), integer)
		p.Fields[2].Metadata = scantest.Pick(r, plan.NoMetadata, plan.FileRowNumber)
		p.Hazards, p.ServerRowTerminator = ^fault.Hazards(0), scantest.Pick(r, "\n", "\r\n")

		config := Config{Plan: p, Files: writeFiles(t, dir, contents...), Workers: 1}
		want, wantSightings, err := readAll(t.Context(), config)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, config.ChunkSize = range []int{7, 64, 1000} {
			config.Workers = 1 + r.IntN(4)
			got, sightings, err := readAll(t.Context(), config)
			if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(sightings, wantSightings) {
				t.Fatalf("seed %d, chunks of %d: error %v\n got %v %v\nwant %v %v",
					seed, config.ChunkSize, err, got, sightings, want, wantSightings)
			}
		}
	}
}

func TestSkipping(t *testing.T) {
	for _, c := range []struct {
		content string
		change  func(*plan.DelimitedFormat)
		want    string
	}{
		{"\"a\nb\nc\n", func(f *plan.DelimitedFormat) { f.SkipLines = 1 }, "b c"},
		{"\"a\nb\"\nc\n", func(f *plan.DelimitedFormat) { f.SkipRecords = 1 }, "c"},
		{"a\rb\rc\r", func(f *plan.DelimitedFormat) { f.SkipLines, f.RowTerminators = 1, []string{"\r"} }, "b c"},
		{"a\nb\nc\n\"open", func(f *plan.DelimitedFormat) { f.SkipRecords, f.LastRecord = 1, 3 }, "b c"},
		{"a\nb\n\ntotal\n , \n", func(f *plan.DelimitedFormat) { f.SkipLast, f.SkipBlankRows = 1, true }, "a b"},
		{"a\nb\n", func(f *plan.DelimitedFormat) { f.SkipLast = 5 }, ""},
		{"a\n", func(f *plan.DelimitedFormat) { f.SkipLines = 5 }, ""},
	} {
		format := csv
		c.change(&format.Delimited)
		config := Config{Plan: planOf(format, text), Files: writeFiles(t, t.TempDir(), c.content)}
		outcomes, _, err := readAll(t.Context(), config)
		var got []string
		for _, o := range outcomes {
			got = append(got, strings.Join(o.Row, ","))
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, error %v", c.content, got, err)
		}
	}
}

func TestRowKeepsAllItsFaults(t *testing.T) {
	p := planOf(csv, integer, types.Varchar(dialect.Snowflake, 2), text)
	written := writeFiles(t, t.TempDir(), "1,\"a\n\",c\r\nx,\"abc\",\xff\r\n")
	got, _, err := readAll(t.Context(), Config{Plan: p, Files: written})
	raw := []byte("x,\"abc\",\xff\r\n")
	want := &fault.Reject{Line: 3, Record: 2, Row: 2, Offset: 10, Raw: raw, Fields: 3, Last: true}
	want.Faults = []fault.Fault{
		{Kind: fault.Conversion, Field: 1, Column: 1, Source: 1, Value: "x"},
		{Kind: fault.Truncation, Field: 2, Column: 2, Source: 2, Offset: 2, Value: "abc"},
		{Kind: fault.Encoding, Field: 3, Column: 3, Source: 3, Offset: 8, Value: "\xff"},
	}
	if err != nil || !reflect.DeepEqual(got[1].Reject, want) {
		t.Errorf("got %+v, error %v", got[1].Reject, err)
	}
}

func TestCastShortcutChangesNothing(t *testing.T) {
	r, settings := rand.New(rand.NewPCG(1, 5)), value.Settings{Dialect: dialect.SQLServer}
	var content strings.Builder
	for range 2000 {
		prefix := scantest.Pick(r, "", "-", " ", "x")
		whole := fmt.Sprint(r.IntN(1 << r.IntN(36)))
		fraction := scantest.Pick(r, "", "", ".5", ".1", ".07", ".333", ".")
		fmt.Fprintln(&content, prefix+whole+fraction)
	}
	files := writeFiles(t, t.TempDir(), content.String())
	for _, pair := range [][2]string{
		{"float", "decimal(18,9)"}, {"float", "decimal(9,2)"}, {"float", "int"}, {"float", "money"},
		{"real", "decimal(18,9)"},
		{"varchar(20)", "int"}, {"varchar(9)", "decimal(6,2)"}, {"varchar(20)", "float"},
		{"bigint", "smallint"}, {"varchar(4)", "int"},
	} {
		from, fromErr := types.Parse(dialect.SQLServer, pair[0])
		to, toErr := types.Parse(dialect.SQLServer, pair[1])
		p := planOf(csv, from)
		cast, err := expr.Convert(p.Columns[0].Value, to, convert.Explicit, settings)
		if err := errors.Join(fromErr, toErr, err); err != nil {
			t.Fatal(err)
		}
		p.Settings, p.Rules, p.Columns[0].Value = settings, convert.BulkInsert, cast
		got, _, gotErr := readAll(t.Context(), Config{Plan: p, Files: files})
		p.Format.NullIf = []string{"0.0.0"} // looks like a number, so rules out every shortcut
		want, _, wantErr := readAll(t.Context(), Config{Plan: p, Files: files})
		if gotErr != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s to %s differs; errors %v, %v", pair[0], pair[1], gotErr, wantErr)
		}
	}
}

func TestPanicInWorkerBecomesError(t *testing.T) {
	p := planOf(csv, integer)
	p.Columns[0].Value = &expr.Call{Args: []expr.Expr{p.Columns[0].Value}, Func: &function.Bound{
		Result: integer,
		Eval:   func(args []value.Value) (value.Value, error) { return value.OfInt(1 / args[0].Int()), nil },
	}}
	files := writeFiles(t, t.TempDir(), strings.Repeat("1\n", 1000)+"0\n")
	if _, _, err := readAll(t.Context(), Config{Plan: p, Files: files, ChunkSize: 16, Workers: 3}); !errDefect.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestFileThatShrinksIsAnErrorAndNoReject(t *testing.T) {
	dir, format := t.TempDir(), csv
	format.Delimited.Width = 2
	written := writeFiles(t, dir, strings.Repeat("1,2\n", 100_000))
	config := Config{Plan: planOf(format, integer, integer), Files: written, ChunkSize: 64, Workers: 2}
	run, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	event, err := run.Next(1)
	if err := errors.Join(err, os.Truncate(filepath.Join(dir, "0.csv"), 200_001)); err != nil {
		t.Fatal(err)
	}
	for err == nil && event.Kind != Rejected {
		event, err = run.Next(100)
	}
	if !files.Changed.Is(err) {
		t.Errorf("got %+v and error %v", event, err)
	}
}

func TestCancellationEndsRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	files := writeFiles(t, t.TempDir(), strings.Repeat("1\n", 10_000))
	run, err := Start(ctx, Config{Plan: planOf(csv, integer), Files: files, ChunkSize: 64, Workers: 3})
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	events := 0
	for ; err == nil; events++ {
		_, err = run.Next(100)
		if events == 10 {
			cancel()
		}
	}
	cancel()
	if !errors.Is(err, context.Canceled) || events > 12 {
		t.Errorf("got %v after %d events", err, events)
	}
}

func TestPeekReadsOnlyTheStartAndStartsNoWorkers(t *testing.T) {
	files := writeFiles(t, t.TempDir(), strings.Repeat("1234567\n", defaultChunkSize))
	run, err := Start(t.Context(), Config{Plan: planOf(csv, integer), Files: files, Workers: 4})
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	for range 21 {
		if _, err := run.Next(1); err != nil {
			t.Fatal(err)
		}
	}
	if read := run.file.stored.Count(); read > 2*defaultChunkSize || run.feed.ordered != nil {
		t.Errorf("read %d bytes; workers started: %v", read, run.feed.ordered != nil)
	}
}

func TestRecordLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("reads two files of 128 MiB")
	}
	dir := t.TempDir()
	for _, size := range []int{delimited.MaxRecord, delimited.MaxRecord + 1} {
		files := writeFiles(t, dir, "a\n\""+strings.Repeat("x", size-3)+"\"\nb\n")
		rows, _, err := count(t.Context(), Config{Plan: planOf(csv, text), Files: files})
		if size == delimited.MaxRecord && (err != nil || rows != 3) ||
			size > delimited.MaxRecord && !diag.OverLimit.Is(err) {
			t.Errorf("a record of %d bytes: %d rows, error %v", size, rows, err)
		}
	}
}

func count(ctx context.Context, config Config) (rows, rejects int, err error) {
	run, err := Start(ctx, config)
	if err != nil {
		return 0, 0, err
	}
	defer run.Close()
	for {
		event, err := run.Next(1 << 30)
		if errors.Is(err, io.EOF) {
			return rows, rejects, nil
		} else if err != nil {
			return rows, rejects, err
		}
		rows += event.To - event.From
		if event.Kind == Rejected {
			rejects++
		}
	}
}

func TestRowsAndRejectsDoNotAllocate(t *testing.T) {
	const pairs = 100_000
	files := writeFiles(t, t.TempDir(), strings.Repeat("1,\"a\"\"b\"\nx,y\n", pairs))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	config := Config{Plan: planOf(csv, integer, text), Files: files, ChunkSize: 16 << 10, Workers: 2}
	rows, rejects, err := count(t.Context(), config)
	runtime.ReadMemStats(&after)
	allocations := after.Mallocs - before.Mallocs
	if err != nil || rows != pairs || rejects != pairs || allocations > pairs/100 {
		t.Errorf("%d rows, %d rejects, %d allocations, error %v", rows, rejects, allocations, err)
	}
}

type droppedRows struct{}

func (droppedRows) AddRows(value.Grid) {}
func (droppedRows) Reset()             {}

func benchmark(b *testing.B, columns []value.Type, record func(r *rand.Rand, out *bytes.Buffer)) {
	r := rand.New(rand.NewPCG(1, 1))
	var content bytes.Buffer
	for content.Len() < 20<<20 {
		record(r, &content)
	}
	format := csv
	format.Delimited.Width = len(columns)
	config := Config{Plan: planOf(format, columns...), Files: writeFiles(b, b.TempDir(), content.String()), Workers: 1}
	for _, name := range []string{"check", "convert"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(content.Len()))
			for b.Loop() {
				if _, rejects, err := count(b.Context(), config); err != nil || rejects > 0 {
					b.Fatal(rejects, err)
				}
			}
		})
		config.NewRows = func() Rows { return droppedRows{} }
	}
}

func BenchmarkNumbers(b *testing.B) {
	price := types.Decimal(dialect.Snowflake, 12, 2)
	columns := []value.Type{integer, integer, integer, integer, integer, integer, price, price, price, price}
	benchmark(b, columns, func(r *rand.Rand, out *bytes.Buffer) {
		for range 6 {
			fmt.Fprint(out, r.IntN(1_000_000), ",")
		}
		fmt.Fprintf(out, "%.2f,%.2f,%.2f,%.2f\n",
			r.Float64()*1000, r.Float64()*1000, r.Float64()*100, r.Float64()*10000)
	})
}

func BenchmarkQuotedText(b *testing.B) {
	const words = "Lorem ipsum, dolor sit amet, consectetur\nadipiscing elit"
	columns := []value.Type{integer, text, text, types.Of(dialect.Snowflake).Date}
	benchmark(b, columns, func(r *rand.Rand, out *bytes.Buffer) {
		fmt.Fprintf(out, "%d,\"%s\",\"say \"\"%s\"\"\",2024-03-%02d\n",
			r.IntN(1_000_000), words[:r.IntN(len(words))], words[:r.IntN(9)], 1+r.IntN(28))
	})
}
