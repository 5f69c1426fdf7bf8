package tabular

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

var settings = value.Settings{Dialect: dialect.SQLServer}

func bytesOf(spaced string) []byte {
	return must.Get(hex.DecodeString(strings.ReplaceAll(spaced, " ", "")))
}

// samples have a type's description and then a value, worked out from the protocol's rules.
var samples = []struct{ sql, text, sent string }{
	{"tinyint", "255", "26 01 01 FF"},
	{"smallint", "-2", "26 02 02 FEFF"},
	{"bit", "1", "68 01 01 01"},
	{"real", "1.5", "6D 04 04 0000C03F"},
	{"decimal(5,2)", "-1.27", "6A 05 05 02 05 00 7F000000"},
	{"numeric(38,1)", "1844674407370955161.6", "6C 11 26 01 11 01 0000000000000000 0100000000000000"},
	{"money", "-0.0001", "6E 08 08 FFFFFFFF FFFFFFFF"},
	{"money", "429496.7297", "6E 08 08 01000000 01000000"},
	{"date", "0001-01-01", "28 03 000000"},
	{"date", "9999-12-31", "28 03 DAB937"},
	{"time(2)", "00:00:02.55", "29 02 03 FF0000"},
	{"datetime", "1899-12-31 00:00:00.007", "6F 08 08 FFFFFFFF 02000000"},
	{"smalldatetime", "1900-01-02 01:00", "6F 04 04 0100 3C00"},
	{"datetime2(7)", "0001-01-02 00:00:00.0000001", "2A 07 08 0100000000 010000"},
	{"datetimeoffset(0)", "0001-01-01 23:00:00 -01:00", "2B 00 08 000000 010000 C4FF"},
	{"uniqueidentifier", "00112233-4455-6677-8899-AABBCCDDEEFF", "24 10 10 33221100 5544 7766 8899AABBCCDDEEFF"},
	{"varchar(2)", "€", "A7 0200 0904D00034 0100 80"},
	{"nvarchar(2)", "🙂", "E7 0400 0904D00034 0400 3DD842DE"},
	{"nvarchar(max)", "a", "E7 FFFF 0904D00034 0200000000000000 02000000 6100 00000000"},
	{"varchar(max)", "", "A7 FFFF 0904D00034 0000000000000000 00000000"},
	{"sql_variant", "a", "62 491F0000 0B000000 E7 07 0904D00034 401F 6100"},
}

func decodeOne(sent []byte) (Type, value.Value, error) {
	r := NewReader(sent)
	t := r.ReadType(dialect.SQLServer)
	raw, isNull := r.ReadValue(nil, &t)
	if r.Err() != nil || isNull {
		return t, value.Null, r.Err()
	}
	v, err := t.Decode(raw, new([]byte))
	return t, v, err
}

func TestValuesBothWays(t *testing.T) {
	for _, sample := range samples {
		sql := must.Get(types.Parse(dialect.SQLServer, sample.sql))
		cast := must.Get(convert.Cast(server.Text, sql, convert.Explicit, settings))
		want, sent := must.Get(cast.Apply(value.OfText(sample.text))), TypeOf(sql, true)
		if got := must.Get(sent.Append(sent.AppendInfo(nil), want)); !bytes.Equal(got, bytesOf(sample.sent)) {
			t.Errorf("%s %s is sent as % X", sample.sql, sample.text, got)
		}
		if _, got, err := decodeOne(bytesOf(sample.sent)); got != want || err != nil {
			t.Errorf("%s %s is read as %v, %v", sample.sql, sample.text, got, err)
		}
	}
}

func TestBytesThatAreNoValue(t *testing.T) {
	for what, sent := range map[string]string{
		"a day after 9999":   "28 03 DBB937",
		"the hour 24":        "29 00 03 805101",
		"an offset of 15:00": "2B 00 08 000000 010000 8403",
		"the year 0":         "2B 00 08 000000 000000 C4FF",
		"too many digits":    "6A 05 02 00 02 01 64",
		"a short int":        "26 04 02 0100",
		"NaN":                "6D 04 04 0000C07F",
		"half a character":   "E7 0400 0904D00034 0100 61",
	} {
		if _, _, err := decodeOne(bytesOf(sent)); !Invalid.Is(err) {
			t.Errorf("%s gives %v", what, err)
		}
	}
}

func TestAnotherProgramsValueIsRefusedWhole(t *testing.T) {
	short := types.Varchar(dialect.SQLServer, 2)
	for _, sql := range []value.Type{types.Int, types.Money, server.Declared, server.Date, server.UUID, short} {
		sent := TypeOf(sql, true)
		if out, err := sent.Append([]byte{1}, value.OfText("n/a")); !errMisfit.Is(err) || len(out) != 1 {
			t.Errorf("%s gives % X, %v", sql.Name, out, err)
		}
	}
}

// FuzzValue holds that whatever is read can be sent, and reads the same again.
func FuzzValue(f *testing.F) {
	for _, sample := range samples {
		f.Add(bytesOf(sample.sent))
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		read, v, err := decodeOne(sent)
		if err != nil || read.SQL.CodePage != 0 { // some pages have bytes with no character
			return
		}
		back := TypeOf(read.SQL, true)
		again, err := back.Append(back.AppendInfo(nil), v)
		if err != nil {
			t.Fatal(err)
		}
		if _, same, err := decodeOne(again); same != v || err != nil {
			t.Errorf("%v comes back as %v, %v", v, same, err)
		}
	})
}

// twoRows has an int and an ntext: 1 and "a", then two NULLs.
const twoRows = "81 0200  00000000 0900 26 04 01 6100  00000000 0900 63 FFFFFF7F 0904D00034 0000 01 6200" +
	" D1 04 01000000 01 00 0000000000000000 02000000 6100  D1 00 00"

// copied reads a bulk copy a row at a time, and gives each as a reject would show it.
func copied(t *testing.T, stream io.Reader) (rows []string, err error) {
	p := &plan.Load{Dialect: dialect.SQLServer, Settings: settings}
	p.Fields = []plan.Field{{Name: "a", Type: types.SmallInt}, {Name: "b", Type: types.Varchar(p.Dialect, 3)}}
	reader, err := must.Get(Compile(p)).Open(t.Context(), files.Sent("rows", stream), 1)
	for err == nil {
		var block record.Block
		if block, err = reader.Next(); err != nil {
			break
		}
		column := record.Column{Scratch: new([]byte)}
		block.Next(1, &column.Troubles)
		for field := range p.Fields {
			column.Reset(make([]value.Value, 1), 1)
			must.Do(block.Fill(field, &column))
		}
		rows = append(rows, string(block.Locate(0).Raw))
		block.Release()
	}
	return rows, err
}

func TestBulkRows(t *testing.T) {
	for _, ending := range []string{"", "FD 0000 0000 0000000000000000"} {
		rows, err := copied(t, iotest.OneByteReader(bytes.NewReader(bytesOf(twoRows+ending))))
		if got := strings.Join(rows, " "); got != `{"a":1,"b":"a"} {"a":null,"b":null}` || !errors.Is(err, io.EOF) {
			t.Errorf("got %s, %v", got, err)
		}
	}
	whole := bytesOf(twoRows)
	if _, err := copied(t, bytes.NewReader(whole[:len(whole)-1])); !Malformed.Is(err) {
		t.Errorf("half a row gives %v", err)
	}
	failing := io.MultiReader(bytes.NewReader(whole), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := copied(t, failing); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failure between two rows gives %v", err)
	}
}

func FuzzBulkRows(f *testing.F) {
	f.Add(bytesOf(twoRows))
	f.Fuzz(func(t *testing.T, sent []byte) {
		if rows, _ := copied(t, bytes.NewReader(sent)); len(rows) > len(sent) {
			t.Errorf("%d bytes gave %d rows", len(sent), len(rows))
		}
	})
}
