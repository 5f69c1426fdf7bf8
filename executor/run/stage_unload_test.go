package run_test

import (
	"encoding/hex"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"copyinto/grammar"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
)

func assertSameRows(t rapid.TB, got, want [][]value.Value) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if !slices.Equal(got[i], want[i]) {
			t.Fatalf("row %d:\n got %#v\nwant %#v", i+1, got[i], want[i])
		}
	}
}

func quoted(text string) string { return grammar.Quote(dialect.Snowflake, text) }

func instants(layout string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		zone := time.FixedZone("", rapid.IntRange(-48, 56).Draw(t, "quarters")*15*60)
		return time.Unix(rapid.Int64Range(-2e9, 8e9).Draw(t, "seconds"),
			rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).In(zone).Format(layout)
	})
}

// awkward is text made of everything that a format gives a meaning to.
var awkward = rapid.StringOf(rapid.RuneFrom([]rune("ab,|~;\t\r\n\"'\\^ é😀")))

// samples gives, for each type, texts that convert to it.
var samples = []struct {
	sqlType string
	texts   *rapid.Generator[string]
}{
	{"NUMBER(38,0)", rapid.StringMatching(`-?[0-9]{1,38}`)},
	{"NUMBER(30,8)", rapid.StringMatching(`-?[0-9]{1,22}\.[0-9]{1,8}`)},
	{"NUMBER(9,2)", rapid.StringMatching(`-?[0-9]{1,7}\.[0-9]{1,2}`)},
	{"NUMBER(18,4)", rapid.StringMatching(`-?[0-9]{1,14}\.[0-9]{1,4}`)},
	{"FLOAT", rapid.OneOf(rapid.Map(rapid.Float64(), func(f float64) string { return fmt.Sprint(f) }), rapid.SampledFrom([]string{"NaN", "inf", "-inf"}))},
	{"BOOLEAN", rapid.SampledFrom([]string{"true", "false"})},
	{"VARCHAR", awkward},
	{"BINARY", rapid.Map(rapid.SliceOf(rapid.Byte()), hex.EncodeToString)},
	{"DATE", instants(time.DateOnly)},
	{"TIME", instants("15:04:05.999999999")},
	{"TIMESTAMP_NTZ", instants("2006-01-02 15:04:05.999999999")},
	{"TIMESTAMP_LTZ", instants(time.RFC3339Nano)},
	{"TIMESTAMP_TZ", instants(time.RFC3339Nano)},
	{"VARIANT", awkward},
}

func drawTable(t *rapid.T, zoned bool) (definition, insert string) {
	allowed := func(i int) bool {
		return zoned || !strings.HasSuffix(samples[i].sqlType, "_LTZ") && !strings.HasSuffix(samples[i].sqlType, "_TZ")
	}
	picked := rapid.SliceOfN(rapid.IntRange(0, len(samples)-1).Filter(allowed), 1, 5).Draw(t, "types")
	var selects []string
	for id := range rapid.IntRange(1, 5).Draw(t, "rows") {
		cells := []string{fmt.Sprint(id)}
		for _, i := range picked {
			cell := quoted(samples[i].texts.Draw(t, "value"))
			if samples[i].sqlType == "VARIANT" {
				cell = "OBJECT_CONSTRUCT('k', " + cell + ")"
			}
			if rapid.IntRange(0, 5).Draw(t, "null") == 5 {
				cell = "NULL"
			}
			cells = append(cells, cell+"::"+samples[i].sqlType)
		}
		selects = append(selects, "SELECT "+strings.Join(cells, ", "))
	}
	definition = "(id INT"
	for n, i := range picked {
		definition += fmt.Sprintf(", c%d %s", n, samples[i].sqlType)
	}
	return definition + ")", "INSERT INTO original " + strings.Join(selects, " UNION ALL ")
}

var compressions = []string{
	"", "COMPRESSION = NONE", "COMPRESSION = ZSTD", "COMPRESSION = BZ2", "COMPRESSION = BROTLI",
	"COMPRESSION = DEFLATE", "COMPRESSION = RAW_DEFLATE",
}

// drawFormat takes one option from each list.
func drawFormat(t *rapid.T, fileType string, lists [][]string) string {
	format := "FILE_FORMAT = (TYPE = " + fileType
	for _, choices := range lists {
		format += " " + rapid.SampledFrom(choices).Draw(t, "option")
	}
	return format + ")"
}

func drawCSV(t *rapid.T) string {
	return drawFormat(t, "CSV", [][]string{
		{"", `FIELD_DELIMITER = '\t'`, "FIELD_DELIMITER = '|~'", "FIELD_DELIMITER = 'é'", "FIELD_DELIMITER = ' '"},
		{"", "RECORD_DELIMITER = ';'", `RECORD_DELIMITER = '\r\n'`},
		{"EMPTY_FIELD_AS_NULL = FALSE", "EMPTY_FIELD_AS_NULL = FALSE ESCAPE_UNENCLOSED_FIELD = '^'",
			`FIELD_OPTIONALLY_ENCLOSED_BY = '"'`,
			`FIELD_OPTIONALLY_ENCLOSED_BY = '"' NULL_IF = ()`,
			`FIELD_OPTIONALLY_ENCLOSED_BY = '''' ESCAPE = '\\' NULL_IF = ('null')`},
		{"", "BINARY_FORMAT = BASE64"},
		compressions,
	})
}

func drawJSON(t *rapid.T) string {
	return drawFormat(t, "JSON", [][]string{{"", "MULTI_LINE = FALSE"}, compressions})
}

func drawParquet(t *rapid.T) string {
	return drawFormat(t, "PARQUET", [][]string{
		{"", "COMPRESSION = NONE"},
		{"BINARY_AS_TEXT = FALSE", "BINARY_AS_TEXT = FALSE USE_LOGICAL_TYPE = TRUE", "USE_VECTORIZED_SCANNER = TRUE"},
	})
}

func TestUnloadKeepsAFinalCarriageReturn(t *testing.T) {
	c := connect(t, t.TempDir())
	want := c.run(`CREATE TABLE t AS SELECT 'a\r' a, 'b\r\n\r' b`, "SELECT * FROM t")
	assertSameRows(t, c.run("COPY INTO @%t FROM t", "DELETE FROM t", "COPY INTO t", "SELECT * FROM t"), want)
}

func TestUnloadedValuesLoadBackUnchanged(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	const byName = " MATCH_BY_COLUMN_NAME = CASE_SENSITIVE"
	for _, trip := range []struct {
		name, source, unloading, loading string
		format                           func(*rapid.T) string
		// zoned is false where the format keeps neither offsets nor an instant's nanoseconds.
		zoned bool
	}{
		{"CSV", "original", "", "", drawCSV, true},
		{"JSON", "(SELECT OBJECT_CONSTRUCT(*) FROM original)", "", byName, drawJSON, true},
		{"Parquet", "original", " HEADER = TRUE", byName, drawParquet, false},
	} {
		t.Run(trip.name, func(t *testing.T) {
			c := connect(t, t.TempDir())
			rapid.Check(t, func(t *rapid.T) {
				definition, insert := drawTable(t, trip.zoned)
				format := trip.format(t)
				files := rapid.SampledFrom([]string{"", " SINGLE = TRUE", " MAX_FILE_SIZE = 20"}).Draw(t, "files")
				for _, sql := range []string{
					"CREATE OR REPLACE TABLE original " + definition, "CREATE OR REPLACE TABLE restored " + definition,
					insert,
					"COPY INTO @%restored FROM " + trip.source + " " + format + trip.unloading + files,
					"COPY INTO restored " + format + trip.loading,
				} {
					if err := c.try(sql); err != nil {
						t.Fatalf("%s: %v", sql, err)
					}
				}
				assertSameRows(t, c.run("SELECT * FROM restored ORDER BY id"),
					c.run("SELECT * FROM original ORDER BY id"))
			})
		})
	}
}
