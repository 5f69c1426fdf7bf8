package delimited

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"copyinto/executor/format/delimited/scantest"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

const keptFields = 200

// scanAll reads a whole text through a cursor, a few records at a time.
func scanAll(s *Scanner, text string) (records []Record, fields [][]string) {
	var c Cursor
	data := []byte(text)
	c.Reset(s, Piece{Data: data, Limit: len(data), Width: s.format.Width, Keep: keptFields})
	for c.Scan(3) {
		for i, r := range c.Records {
			var texts []string
			for _, f := range c.Fields[i*keptFields:][:min(r.Fields, keptFields)] {
				texts = append(texts, s.Text(data, f, new([]byte)))
			}
			records, fields = append(records, r), append(fields, texts)
		}
	}
	return records, fields
}

func compareWithReference(t *testing.T, format plan.Format, text string) {
	t.Helper()
	var got []scantest.Record
	records, fields := scanAll(New(&format), text)
	for i, r := range records {
		if r.Fields > keptFields {
			return
		}
		if r.Flaw != fault.Plain {
			fields[i] = nil
		}
		malformed := r.Flaw != fault.Plain
		got = append(got, scantest.Record{Raw: text[r.Start:r.End], Fields: fields[i], Malformed: malformed})
	}
	if want := scantest.Read(format, text); !reflect.DeepEqual(got, want) {
		t.Fatalf("format %+v\ntext %q\n got %#v\nwant %#v", format, text, got, want)
	}
}

// comparePaths also covers places, flaws and hazards, of which the reference knows nothing.
func comparePaths(t *testing.T, format plan.Format, text string) {
	t.Helper()
	general := New(&format)
	general.words = nil
	gotRecords, gotFields := scanAll(New(&format), text)
	wantRecords, wantFields := scanAll(general, text)
	if !reflect.DeepEqual(gotRecords, wantRecords) || !reflect.DeepEqual(gotFields, wantFields) {
		t.Fatalf("format %+v\ntext %q\n got %v %q\nwant %v %q",
			format, text, gotRecords, gotFields, wantRecords, wantFields)
	}
}

func TestScannerAgreesWithReference(t *testing.T) {
	for seed := range uint64(5000) {
		r := rand.New(rand.NewPCG(seed, 1))
		format := scantest.Format(r)
		text := scantest.Text(r, format)
		compareWithReference(t, format, text)
		comparePaths(t, format, text)

		quoted := format
		quoted.Delimited.Quote = usualQuote
		comparePaths(t, format, scantest.Text(r, quoted))
	}
}

func FuzzScanner(f *testing.F) {
	for seed, text := range []string{"a,b\n", "\"a\"\"b\",\"c\nd\"\r\n", "x\"y,\\,z\n\n", "\"open", " \"a\" ,b\r"} {
		f.Add(uint64(seed), text)
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		format := scantest.Format(rand.New(rand.NewPCG(seed, 1)))
		comparePaths(t, format, text)
		if !format.Delimited.Stream || !strings.Contains(text, usualQuote) {
			compareWithReference(t, format, text)
		}
	})
}

func TestFlawsArePlaced(t *testing.T) {
	csv := plan.DelimitedFormat{FieldTerminator: ",", RowTerminators: []string{"\n"}, Quote: `"`, Width: 2}
	strict, single := csv, csv
	strict.StrictQuotes, single.SingleLine = true, true
	stream := plan.DelimitedFormat{FieldTerminator: ",", RowTerminators: []string{"\n"}, Stream: true, Width: 2}
	runaway := stream
	runaway.RunOn, runaway.Layout = true, []plan.FieldLayout{{Limit: 4}, {Limit: 4}}
	for _, c := range []struct {
		format        plan.DelimitedFormat
		text          string
		flaw          fault.Detail
		field, offset int
	}{
		{csv, "a,b,c\n", fault.TooManyFields, 3, 3},
		{csv, "ab\n", fault.TooFewFields, 2, 2},
		{csv, `"a"x,b`, fault.TextAfterQuote, 1, 3},
		{csv, "a,\"b\nc,d\n", fault.UnclosedQuote, 2, 2},
		{strict, "a,b\"c\n", fault.QuoteInField, 2, 3},
		{single, "a,\"b\nc\"\n", fault.LineBreakInField, 2, 2},
		{stream, "1\n2,b,c\n", fault.TooFewFields, 2, 1},
		{stream, "1", fault.EndOfFileInRecord, 2, 1},
		{stream, "1\n\n", fault.EndOfFileInRecord, 2, 1},
		{stream, "\"a,b\",c\n", fault.TerminatorInQuotes, 1, 0},
		{stream, "1,\"a\nb\"\n", fault.TerminatorInQuotes, 2, 2},
		{runaway, "1,23456\n", fault.RunawayField, 2, 2},
	} {
		records, _ := scanAll(New(&plan.Format{Delimited: c.format}), c.text)
		got := records[0].Fault([]byte(c.text))
		if got.Detail != c.flaw || got.Field != c.field || got.Offset != c.offset {
			t.Errorf("%q: got %+v, want detail %d in field %d at %d", c.text, got, c.flaw, c.field, c.offset)
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		layout       []plan.FieldLayout
		inCharacters bool
		text         string
		want         [][]string
	}{
		{[]plan.FieldLayout{{Terminator: `"`}, {Terminator: `","`}, {Terminator: "\"\r\n"}}, false,
			"\"a,b\",\"c\"\r\n\"d\",\"\"\r\n", [][]string{{"", "a,b", "c"}, {"", "d", ""}}},
		{[]plan.FieldLayout{{Size: 2}, {Size: 3}, {Terminator: "\n"}}, false,
			"12abc\n34def\n", [][]string{{"12", "abc", ""}, {"34", "def", ""}}},
		{[]plan.FieldLayout{{Size: 1}, {Size: 2}}, true, "éabçde", [][]string{{"é", "ab"}, {"ç", "de"}}},
		{[]plan.FieldLayout{{Terminator: "\n"}, {Terminator: "\n"}}, false,
			"a\nb\nc\nd\n", [][]string{{"a", "b"}, {"c", "d"}}},
	} {
		format := plan.DelimitedFormat{
			Stream: true, Width: len(c.layout), Layout: c.layout, LayoutInCharacters: c.inCharacters,
		}
		if _, got := scanAll(New(&plan.Format{Delimited: format}), c.text); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestGuessCutAvoidsQuotedLineBreaks(t *testing.T) {
	format := plan.DelimitedFormat{FieldTerminator: ",", RowTerminators: []string{"\n"}, Quote: `"`}
	s := New(&plan.Format{Delimited: format})
	const record = "1,\"a \"\"b\"\"\nc\nd\",\"\",\"e\"\n"
	data := []byte(strings.Repeat(record, 5))
	for limit := len(record); limit < 4*len(record); limit++ {
		if cut := s.GuessCut(data, limit); cut != limit/len(record)*len(record) {
			t.Errorf("limit %d: cut at %d", limit, cut)
		}
	}
}

func TestScanningDoesNotAllocate(t *testing.T) {
	format := plan.DelimitedFormat{FieldTerminator: ",", RowTerminators: []string{"\n"}, Quote: `"`}
	s := New(&plan.Format{Delimited: format})
	data := []byte(strings.Repeat("1,\"a\"\"b\",x\"y\n2,3\n4,5,6\n", 100))
	var c Cursor
	if n := testing.AllocsPerRun(10, func() {
		for c.Reset(s, Piece{Data: data, Limit: len(data), Width: 3, Keep: 3}); c.Scan(16); {
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
