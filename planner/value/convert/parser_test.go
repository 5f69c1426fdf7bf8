package convert

import (
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

var flagNames = []string{"rounded", "epoch", "wide", "outside", "short-year", "negative", "odd", "no-such-day"}

// describe gives a value in ISO form or a fault, then the flags.
func describe(t value.Type, s value.Settings, v value.Value, o Outcome) string {
	text := o.Fault.String()
	if o.Fault == fault.None {
		text = string(ISO(t, s)(nil, v))
	}
	for i, name := range flagNames {
		if o.Flags&(1<<i) != 0 {
			text += " +" + name
		}
	}
	return text
}

func newParser(t testing.TB, spelling string, s value.Settings, r Rules) *Parser {
	t.Helper()
	to, err := types.Parse(s.Dialect, spelling)
	if err != nil {
		t.Fatal(err)
	}
	p, err := NewParser(to, s, r)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// readings maps a type to texts, and each text to what it should give.
type readings map[string]map[string]string

func (all readings) check(t *testing.T, s value.Settings, r Rules) {
	t.Helper()
	for spelling, cases := range all {
		p := newParser(t, spelling, s, r)
		for text, want := range cases {
			v, o := p.Parse(text, new([]byte))
			if got := describe(p.to, s, v, o); got != want {
				t.Errorf("%q into %s: got %q, want %q", text, spelling, got, want)
			}
		}
	}
}

const bad = "conversion"

func TestSnowflakeLoad(t *testing.T) {
	zone, _ := LoadZone("America/Los_Angeles")
	nines := strings.Repeat("9", 38)
	readings{
		"int": {
			"98.76546":        "99 +rounded",
			"-2.5":            "-3 +rounded",
			" +007 ":          "7",
			"1e3":             "1000",
			"5.":              "5",
			"7-":              bad,
			"3a":              bad,
			"":                bad,
			"1,000":           bad,
			".":               bad,
			nines:             nines + " +wide",
			nines + ".5":      "overflow",
			"1e999999999999":  "overflow",
			"1e-999999999999": "0 +rounded",
			"0e99":            "0",
		},
		"number(4,1)": {
			"98.76546": "98.8 +rounded",
			".5":       "0.5",
			"999.95":   "overflow",
			"1000":     "overflow",
			"0.05":     "0.1 +rounded",
			"1.500":    "1.5",
		},
		"float": {
			"NaN":                 "NaN",
			"-INF":                "-inf",
			"1.5e-7":              "1.5e-07",
			"0.30000000000000004": "0.30000000000000004",
			"0x10":                bad,
			"1_0":                 bad,
		},
		"boolean":    {"Yes": "true", "off": "false", "t": "true", "2": bad},
		"varchar(3)": {"héé": "héé", "abcd": "truncation", "abc ": "truncation"},
		"binary(2)":  {"0aFF": "0AFF", "0x0A": bad, "0aF": bad + " +odd", "000000": "truncation"},
		"variant":    {`{"b": 1, "a": 2}`: `{"a":2,"b":1}`, "nope": "syntax"},
		"date": {
			"2016-10-5":           "2016-10-05",
			"17-dec-1980":         "1980-12-17",
			"2/18/2008":           "2008-02-18",
			"2024-01-31 10:00:00": "2024-01-31",
			"2024/01/31":          bad,
			"09-23-2023":          bad,
			"2023-02-29":          bad + " +no-such-day",
			"20240131":            "1970-08-23 +epoch",
			"1/2/24":              "0024-01-02 +short-year",
		},
		"time": {
			"20:57":            "20:57:00",
			"07:57:01.1200 PM": "19:57:01.12",
			"23:59:60":         bad + " +no-such-day",
			"7":                "00:00:07",
		},
		"timestamp(3)": {
			"2013-04-28T20":                      "2013-04-28T20:00:00",
			"2013-04-28 20:57:01.123999 -07:00":  "2013-04-28T20:57:01.123 +rounded",
			"Thu, 21 Dec 2000 04:01:07 PM +0200": "2000-12-21T16:01:07",
			"Mon Jul 08 18:09:51 +0000 2013":     "2013-07-08T18:09:51",
			"1700000000123":                      "2023-11-14T22:13:20.123",
			"2013-04-28 20:57:01 UTC":            bad,
			"20219-03-04":                        bad,
		},
		"timestamp_tz": {
			"2024-07-01 12:00:00":  "2024-07-01T12:00:00-07:00",
			"2024-07-01T12:00:00Z": "2024-07-01T12:00:00+00:00",
		},
		"timestamp_ltz": {"2024-01-01 12:00:00+0530": "2023-12-31T22:30:00-08:00"},
	}.check(t, value.Settings{Zone: zone}, Snowflake)
}

func TestFormatModels(t *testing.T) {
	readings{
		"date": {"31.01.69": "2069-01-31", "1.2.70": "1970-02-01", "2024-01-31": bad},
		"time": {"12:05 am": "00:05:00", "13:05 PM": bad},
		"timestamp": {
			"2024-02-03T04:05:06.789": "2024-02-03T04:05:06.789",
			"2024-02-03T04:05:06":     "2024-02-03T04:05:06",
			"2024-02-03 04:05:06":     bad,
		},
	}.check(t, value.Settings{
		DateFormat:      "dd.mm.yy",
		TimeFormat:      "HH12:MI AM",
		TimestampFormat: `YYYY-MM-DD"T"HH24:MI:SS.FF`,
	}, Snowflake)
}

func TestBulkInsert(t *testing.T) {
	readings{
		"bit": {"1": "true", "true": bad, " 1": bad, "2": bad},
		"int": {
			"- 3":         "-3",
			"12\r":        "12",
			"1.0":         bad,
			"1e2":         bad,
			"1,000":       bad,
			"  ":          bad,
			"2147483648":  "overflow",
			"-2147483648": "-2147483648",
		},
		"tinyint":      {"255": "255", "256": "overflow", "-1": "overflow +negative"},
		"bigint":       {"-9223372036854775808": "-9223372036854775808", "9223372036854775808": "overflow"},
		"decimal(5,2)": {"1.005": "1.01 +rounded", "999.995": "overflow", "1e1": bad},
		"money": {
			"1,234.5":              "1234.5000",
			"$5":                   bad,
			"(5)":                  bad,
			"922337203685477.5807": "922337203685477.5807 +wide",
			"922337203685477.5808": "overflow",
		},
		"real":        {"0.1": "0.1", "inf": bad, "1,5": bad, "1e39": "overflow"},
		"char(3)":     {"é": "é  ", "日": "日   +outside", "abcd": "truncation"},
		"nvarchar(2)": {"😀": "😀", "a😀": "truncation"},
		"binary(2)":   {"0A": "0A00"},
		"uniqueidentifier": {
			"{6f9619ff-8b86-d011-b42d-00c04fc964ff}": "6F9619FF-8B86-D011-B42D-00C04FC964FF",
			"6f9619ff8b86d011b42d00c04fc964ff":       bad,
		},
		"date": {
			"4/15/49":      "2049-04-15",
			"4.15.50":      "1950-04-15",
			"4/1996/15":    "1996-04-15",
			"960415":       "1996-04-15",
			"1996":         "1996-01-01",
			"Apr 15, 1996": "1996-04-15",
			"15 April 96":  "1996-04-15",
			"1996 APR 15":  "1996-04-15",
			"april 1996":   "1996-04-01",
			"15-Apr-96":    "1996-04-15",
			"15/4/1996":    bad + " +no-such-day",
			"N/A":          bad,
		},
		"datetime": {
			"1998-01-01 23:59:59.999": "1998-01-02T00:00:00 +rounded",
			"1998-01-01 23:59:59.995": "1998-01-01T23:59:59.997 +rounded",
			"1998-01-01 23:59:59.992": "1998-01-01T23:59:59.993 +rounded",
			"1998-01-01 23:59:59.991": "1998-01-01T23:59:59.99 +rounded",
			"4 PM":                    "1900-01-01T16:00:00",
			"14:30:20:7":              "1900-01-01T14:30:20.007",
			"Jan  2 2027  7:30AM":     "2027-01-02T07:30:00",
			"1752-12-31 00:00:00":     bad + " +no-such-day",
		},
		"smalldatetime": {
			"2007-05-08 12:35:29.998": "2007-05-08T12:35:00 +rounded",
			"2007-05-08 12:35:29.999": "2007-05-08T12:36:00 +rounded",
		},
		"datetime2(2)":      {"2024-01-31T10:00:00.125+02:00": "2024-01-31T10:00:00.13 +rounded"},
		"datetimeoffset(0)": {"2024-01-31 10:00": "2024-01-31T10:00:00+00:00", "2024-01-31 10:00 +14:01": bad},
	}.check(t, value.Settings{Dialect: dialect.SQLServer}, BulkInsert)
}

func TestDateOrderGovernsISOOnlyInDatetime(t *testing.T) {
	readings{
		"date": {"1968-06-17": "1968-06-17", "17/06/1968": "1968-06-17"},
		"datetime": {
			"1968-06-17":          bad + " +no-such-day",
			"1968-06-07 00:00:00": "1968-07-06T00:00:00",
			"1968-06-17T00:00:00": "1968-06-17T00:00:00",
		},
	}.check(t, value.Settings{Dialect: dialect.SQLServer, DateOrder: "dmy"}, BulkInsert)
}

func TestExactFitsTextToTheCodePage(t *testing.T) {
	exact := value.Settings{Dialect: dialect.SQLServer, Exact: true}
	readings{
		"varchar(9)": {"╔cran Zip«": "truncation +outside", "Łódź 日": "Lódz ? +outside", "€": "€"},
	}.check(t, exact, BulkInsert)
}

func TestExactReadsABareExponentAsZero(t *testing.T) {
	readings{"int": {"E": "0", "e5": "0", "7E": "7", "x": bad}}.check(t, value.Settings{Exact: true}, Snowflake)
	readings{"int": {"E": bad, "7E": bad}}.check(t, value.Settings{}, Snowflake)
}

func TestFabricCutsDigits(t *testing.T) {
	s := value.Settings{Dialect: dialect.Fabric}
	readings{
		"decimal(5,2)": {"1.009": "1.00 +rounded"},
		"time(1)":      {"10:00:00.19": "10:00:00.1 +rounded"},
		"varchar(3)":   {"éé": "truncation"},
	}.check(t, s, FabricCopy)
	readings{"date": {"2024-01-31": "2024-01-31", "1/31/2024": bad}}.check(t, s, Parser2)
}

func TestDecimalCommas(t *testing.T) {
	cases := map[string]string{"1.234,5": "1234.5", "1.234": "1234.0", "1.5": bad, "1234.567": bad}
	readings{"number(9,1)": cases}.check(t, value.Settings{}, Rules{DecimalComma: true, Thousands: "."})
}

func TestLosslessRefusesWhatWouldChange(t *testing.T) {
	r := FabricCopy
	r.Lossless, r.YearFirst = true, true
	readings{
		"int":          {"-5": "-5", "0": "0", "00501": bad, "+1": bad},
		"decimal(5,2)": {"0.5": "0.50", "1.005": bad},
		"bit":          {"TRUE": "true", "1": bad},
		"float":        {"1e2": "100", "2310E09": bad, "1234567890123456789": bad},
		"varchar(9)":   {"日": bad},
		"time":         {"2024-01-31 10:00": bad},
		"date":         {"2024/01/31": "2024-01-31", "03/04/2026": bad, "2024": bad, "2024-01-31 00:00": bad},
		"datetime2":    {"2024-01-31": "2024-01-31T00:00:00", "10:00": bad, "2024-01-31 10:00 +01:00": bad},
	}.check(t, value.Settings{Dialect: dialect.SQLServer}, r)
}

func TestParsingDoesNotAllocate(t *testing.T) {
	scratch := make([]byte, 0, 256)
	for _, c := range [][2]string{
		{"int", " 12 "},
		{"decimal(38,4)", "12345678901234567890.12345"},
		{"money", "1,234.5"},
		{"float", "1.5e10"},
		{"date", "Apr 15, 1996"},
		{"datetime2", "2024-01-31T10:00:00"},
		{"datetimeoffset", "2024-01-31 10:00:00 +02:00"},
		{"char(9)", "é"},
		{"varbinary(9)", "0aff"},
		{"int", "x"},
	} {
		p := newParser(t, c[0], value.Settings{Dialect: dialect.SQLServer}, BulkInsert)
		if n := testing.AllocsPerRun(10, func() { scratch = scratch[:0]; p.Parse(c[1], &scratch) }); n > 0 {
			t.Errorf("%q into %s allocates %v times", c[1], c[0], n)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, c := range [][2]string{
		{"int", "1234567"},
		{"number(12,2)", "12345.67"},
		{"number(38,4)", "12345678901234567890.1234"},
		{"float", "0.12345678901234567"},
		{"varchar(40)", "some text"},
		{"date", "2024-01-31"},
		{"date", "1/31/2024"},
		{"timestamp", "2024-01-31 10:00:00.123"},
		{"timestamp_tz", "2024-01-31T10:00:00+02:00"},
	} {
		p, scratch := newParser(b, c[0], value.Settings{}, Snowflake), make([]byte, 0, 64)
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				scratch = scratch[:0]
				p.Parse(c[1], &scratch)
			}
		})
	}
}
