package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/executor/format/record/recordtest"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

var (
	snowflake = value.Settings{Zone: time.UTC}
	natural   = plan.ParquetFormat{Natural: true}
	whole     = plan.Field{Position: 1, Type: types.Variant}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "a.parquet")
	check(t, os.WriteFile(path, data, 0o666))
	return path
}

// read gives each record's cells as text with | between them, and what Locate says of it.
func read(
	t *testing.T, path string, options plan.ParquetFormat, blockSize int, fields ...plan.Field,
) (records, places []string, err error) {
	t.Helper()
	files, err := files.New(files.Config{})
	check(t, err)
	file, err := files.Find(t.Context(), plan.Location{URL: plan.ParseURL(path)})
	check(t, err)
	format, err := Compile(&plan.Load{
		Format: plan.Format{Parquet: options}, Fields: fields, Settings: snowflake, Rules: convert.Snowflake,
	})
	check(t, err)
	r, err := format.Open(t.Context(), file, blockSize)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	for err == nil {
		var b record.Block
		if b, err = r.Next(); err != nil {
			break
		}
		decoded, err := recordtest.Read(b, len(fields))
		if err != nil {
			return nil, nil, err
		}
		for i, one := range decoded {
			records, places = append(records, show(fields, one.Cells)), append(places, string(b.Locate(i).Raw))
		}
		b.Release()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return records, places, err
}

func show(fields []plan.Field, cells []recordtest.Cell) string {
	var line []byte
	for i, cell := range cells {
		switch {
		case cell.Unparsed:
			line = append(line, cell.Value.Text()...)
		case !cell.Value.IsNull():
			line = convert.ISO(fields[i].Type, snowflake)(line, cell.Value)
		}
		line = append(line, '|')
	}
	return string(line[:len(line)-1])
}

func duckDB(t *testing.T, sql string) string {
	t.Helper()
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not on the PATH")
	}
	sql = "SET autoinstall_known_extensions = false; " + sql
	out, err := exec.CommandContext(t.Context(), "duckdb", "-list", "-noheader", "-c", sql).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestEveryTypeThatDuckDBWrites(t *testing.T) {
	for expression, want := range map[string]string{
		"18446744073709551615::UBIGINT": "18446744073709551615",
		"4294967295::UINTEGER":          "4294967295",
		"-0.05::DECIMAL(4,2)":           "-0.05",

		"'-1234567890123456789012345678.0123456780'::DECIMAL(38,10)": "-1234567890123456789012345678.012345678",

		"'NaN'::DOUBLE":      `"NaN"`,
		"DATE '1969-12-31'":  `"1969-12-31"`,
		"TIME '23:59:58.25'": `"23:59:58.25"`,
		"'1901-02-03 04:05:06.123456789'::TIMESTAMP_NS": `"1901-02-03 04:05:06.123456789"`,
		"'2024-02-03 04:05:06+02'::TIMESTAMPTZ":         `"2024-02-03 02:05:06+00:00"`,
		"'00112233-4455-6677-8899-aabbccddeeff'::UUID":  `"00112233-4455-6677-8899-aabbccddeeff"`,
		`'\xFF\x00'::BLOB`:                              `"FF00"`,

		"INTERVAL '1 month 2 days 3 seconds'": `{"days":2,"milliseconds":3000,"months":1}`,
		`'{"b": 1, "a": [2]}'::JSON`:          `{"a":[2],"b":1}`,

		"[{z: [1, NULL], y: MAP {2: 'x'}}, NULL, {z: [], y: NULL}]": `` +
			`[{"y":{"2":"x"},"z":[1,null]},null,{"y":null,"z":[]}]`,
		"{n: 1.25, d: DATE '2024-01-02', l: ['a', NULL]}::VARIANT": `{"d":"2024-01-02","l":["a",null],"n":1.25}`,

		"[1::VARIANT, 'a'::VARIANT, (-1.5)::DECIMAL(30,2)::VARIANT]::VARIANT": `[1,"a",-1.5]`,
	} {
		path := filepath.Join(t.TempDir(), "a.parquet")
		duckDB(t, fmt.Sprintf("COPY (SELECT %s AS c UNION ALL SELECT NULL) TO '%s'", expression, path))
		got, _, err := read(t, path, natural, 1<<10, plan.Field{Name: "c", Type: types.Variant})
		null := ""
		if strings.HasSuffix(expression, "::VARIANT") {
			null = "null" // DuckDB writes a NULL of this type as a VARIANT that holds null
		}
		if !slices.Equal(got, []string{want, null}) {
			t.Errorf("%s: got %q, %v", expression, got, err)
		}
	}
}

type order struct {
	ID    int64             `parquet:"id,zstd"`
	Note  *string           `parquet:"note,dict,gzip"`
	Lines [][]int32         `parquet:"lines,list"`
	Tags  map[string]string `parquet:"tags"`
	Ship  *struct {
		City string `parquet:"city"`
		Zip  int32  `parquet:"zip"`
	} `parquet:"ship"`
}

func orders(t *testing.T, count int) (data []byte, want []string) {
	var out bytes.Buffer
	w := parquet.NewGenericWriter[order](&out,
		parquet.PageBufferSize(64), parquet.MaxRowsPerRowGroup(70), parquet.DataPageVersion(1))
	for i := range count {
		o, note := order{ID: int64(i)}, ""
		if i%3 == 0 {
			note = fmt.Sprint("n", i%4)
			o.Note = &note
		}
		for j := range i % 5 {
			o.Lines = append(o.Lines, slices.Repeat([]int32{int32(i)}, j))
		}
		_, err := w.Write([]order{o})
		check(t, err)
		want = append(want, fmt.Sprintf("%d|%s|%s|", i, note, strings.ReplaceAll(fmt.Sprint(o.Lines), " ", ",")))
	}
	check(t, w.Close())
	return out.Bytes(), want
}

func TestRowsSurviveEveryBlockAndPageBoundary(t *testing.T) {
	data, want := orders(t, 200)
	set := types.Of(dialect.Snowflake)
	for _, blockSize := range []int{1, 300, 1 << 20} {
		got, places, err := read(t, save(t, data), natural, blockSize,
			plan.Field{Name: "ID", IgnoreCase: true, Type: set.Int},
			plan.Field{Name: "note", Type: set.Text}, plan.Field{Name: "lines", Type: types.Array},
			plan.Field{Path: "$.ship.zip", Type: set.Int})
		if !slices.Equal(got, want) {
			t.Fatalf("blocks of %d: got %q, %v", blockSize, got, err)
		}
		if want := `{"id":3,"lines":[[],[3],[3,3]],"note":"n3","ship":null}` + "\n"; places[3] != want {
			t.Errorf("the columns read were %s", places[3])
		}
	}
}

func TestSnowflakeShapesOfNullsAndMaps(t *testing.T) {
	var out bytes.Buffer
	check(t, parquet.Write(&out, []order{{ID: 1, Tags: map[string]string{"k": "v"}}}))
	for options, want := range map[plan.ParquetFormat]string{
		{}:                 `{"id":1,"lines":[],"tags":{"key_value":[{"key":"k","value":"v"}]}}`,
		{Vectorized: true}: `{"id":1,"lines":[],"note":null,"ship":null,"tags":{"k":"v"}}`,
	} {
		if got, _, err := read(t, save(t, out.Bytes()), options, 1<<10, whole); !slices.Equal(got, []string{want}) {
			t.Errorf("%+v: got %s, %v", options, got, err)
		}
	}
}

func TestMapsWithinMaps(t *testing.T) {
	path := save(t, nil)
	duckDB(t, `COPY (SELECT MAP {'b"': MAP {2: 'x', 1: NULL}, 'a': MAP {}, 'c': MAP {3: repeat('y', i)}} AS m FROM range(300) t(i)) TO '`+path+"'")
	got, _, err := read(t, path, natural, 1<<20, plan.Field{Name: "m", Type: types.Variant})
	if len(got) != 300 {
		t.Fatalf("got %d rows, %v", len(got), err)
	}
	for i := range got {
		if want := `{"a":{},"b\"":{"1":null,"2":"x"},"c":{"3":"` + strings.Repeat("y", i) + `"}}`; got[i] != want {
			t.Fatalf("got %s, want %s", got[i], want)
		}
	}
}

func TestDamagedFilesFailClearly(t *testing.T) {
	data, _ := orders(t, 20)
	for _, length := range []int{4, 9, len(data) / 2, len(data) - 1} {
		if _, _, err := read(t, save(t, data[:length]), natural, 1<<10, whole); !Truncated.Is(err) {
			t.Errorf("cut to %d bytes: got %v", length, err)
		}
	}
	if _, _, err := read(t, save(t, []byte("id,name\n1,bolt\n")), natural, 1<<10, whole); !NotParquet.Is(err) {
		t.Errorf("got %v", err)
	}
	random, path := rand.New(rand.NewPCG(5, 6)), save(t, nil)
	for range 500 {
		damaged := bytes.Clone(data)
		damaged[len(Magic)+random.IntN(len(data)-2*len(Magic))] = byte(random.Uint32())
		check(t, os.WriteFile(path, damaged, 0o666))
		if _, _, err := read(t, path, natural, 1<<10, whole); err != nil && !Corrupt.Is(err) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestWrittenValuesComeBackHereAndInDuckDB(t *testing.T) {
	var columns []rows.Column
	var fields []plan.Field
	var row []value.Value
	var inDuckDB []string
	for i, c := range []struct{ sqlType, text, duckDB string }{
		{"NUMBER(38,0)", "-99999999999999999999999999999999999999", ""},
		{"NUMBER(30,4)", "-12.5000", ""},
		{"NUMBER(18,2)", "9999999999999999.99", ""},
		{"NUMBER(6,2)", "-9999.99", ""},
		{"FLOAT", "0.1", ""},
		{"BOOLEAN", "true", ""},
		{"VARCHAR", "é", ""},
		{"BINARY", "41", "A"},
		{"DATE", "0001-01-01", ""},
		{"TIME", "01:02:03.123456789", "01:02:03.123456"},
		{"TIME(3)", "01:02:03.5", ""},
		{"TIMESTAMP_NTZ", "9999-12-31 23:59:59.123456789", "9999-12-31 23:59:59.123456"},
		{"TIMESTAMP_NTZ(3)", "1969-12-31 23:59:59.5", ""},
		{"VARIANT", `{"a":[1]}`, ""},
	} {
		sqlType, err := types.Parse(dialect.Snowflake, c.sqlType)
		check(t, err)
		parser, err := convert.NewParser(sqlType, snowflake, convert.Snowflake)
		check(t, err)
		v, _ := parser.Parse(c.text, new([]byte))
		name := string(rune('z' - i))
		columns = append(columns, rows.Column{Name: name, Type: sqlType})
		fields = append(fields, plan.Field{Name: name, Type: sqlType})
		row, inDuckDB = append(row, v), append(inDuckDB, cmp.Or(c.duckDB, c.text))
	}
	var out bytes.Buffer
	w, err := NewWriter(&out, columns, "AUTO")
	check(t, err)
	for range batchRows + 1 {
		check(t, errors.Join(w.Write(row), w.Write(make([]value.Value, len(row)))))
	}
	check(t, w.Close())
	path := save(t, out.Bytes())
	got, _, err := read(t, path, natural, 1<<10, fields...)
	check(t, err)
	for i, text := range strings.Split(got[len(got)-2], "|") {
		parser, err := convert.NewParser(fields[i].Type, snowflake, convert.Snowflake)
		check(t, err)
		if v, _ := parser.Parse(text, new([]byte)); v != row[i] || v.IsNull() {
			t.Errorf("%s: got %s", types.Spell(fields[i].Type), text)
		}
	}
	if got := duckDB(t, "SET TimeZone = 'UTC'; FROM '"+path+"' LIMIT 1"); got != strings.Join(inDuckDB, "|") {
		t.Errorf("DuckDB read %s", got)
	}
}

func TestADamagedRowCountLosesNoRows(t *testing.T) {
	data, _ := orders(t, 20)
	path := save(t, data)
	want, _, err := read(t, path, natural, 1<<10, whole)
	check(t, err)
	footer := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	for i := footer; i < len(data)-8; i++ {
		// A count follows the byte 0x16, doubled.
		if data[i-1] != 0x16 || data[i] < 2 {
			continue
		}
		damaged := bytes.Clone(data)
		damaged[i] -= 2
		check(t, os.WriteFile(path, damaged, 0o666))
		if got, _, err := read(t, path, natural, 1<<10, whole); err == nil && len(got) != len(want) {
			t.Errorf("with byte %d lowered, got %d of %d rows", i, len(got), len(want))
		}
	}
}

// Text that is not UTF-8 gives no value, and costs only the rows that have it.
func TestNestedTextIsTheSameWithADictionaryAndWithout(t *testing.T) {
	type texts struct {
		Indexed []string `parquet:"indexed,dict"`
		Plain   []string `parquet:"plain,plain"`
	}
	var written []texts
	var want []string
	for text, json := range map[string]string{
		"": `[""]`, `a"b`: `["a\"b"]`, "é\n": `["é\n"]`, "\xff": "", "null": `["null"]`,
		"thirteen long": `["thirteen long"]`, "fourteen longs": `["fourteen longs"]`,
	} {
		written, want = append(written, texts{[]string{text}, []string{text}}), append(want, json+"|"+json)
	}
	var out bytes.Buffer
	check(t, parquet.Write(&out, slices.Repeat(written, 2)))
	got, _, err := read(t, save(t, out.Bytes()), natural, 1<<10,
		plan.Field{Name: "indexed", Type: types.Array}, plan.Field{Name: "plain", Type: types.Array})
	if want = slices.Repeat(want, 2); !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
