package snowflake

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

// columnType describes a column of a result. Drivers want each key, even where it is null.
type columnType struct {
	Name       string `json:"name"`
	Type       string `json:"type"`
	Length     *int   `json:"length"`
	ByteLength *int   `json:"byteLength"`
	Precision  *int   `json:"precision"`
	Scale      *int   `json:"scale"`
	Nullable   bool   `json:"nullable"`
}

func columnTypes(columns []rows.Column) []columnType {
	described := make([]columnType, len(columns))
	for i, column := range columns {
		t := types.Describe(column.Type)
		described[i] = columnType{
			Name: column.Name, Type: strings.ToLower(t.Family), Nullable: !column.NotNull,
			Length: t.Length, ByteLength: t.ByteLength, Precision: t.Precision, Scale: t.Scale,
		}
	}
	return described
}

var errMisfit = &diag.Kind{Text: "column {1} holds a value that is not of its type, {2}"}

// misfit is the error for what another program has put in its own table. No driver could be told of such a value.
func misfit(column rows.Column) error {
	return errMisfit.New(column.Name, types.Spell(column.Type)).WithHint("select it as text")
}

// fits reports whether a value that is not NULL can be read as its kind. Whether a moment can is for momentOf to say.
func fits(kind value.Kind, v value.Value) bool {
	switch isText := v.Class() == value.TextClass; {
	case kind == value.Boolean:
		return v.Class() == value.IntClass
	case !kind.IsNumber():
		return true
	case isText && kind == value.Float:
		return v.Text() == "NaN"
	case isText:
		return v.Text() != "" && variant.NumberLength(v.Text()) == len(v.Text())
	}
	return v.Class() != value.BlobClass
}

// moment is a date, a time or a timestamp as drivers count it.
type moment struct {
	// seconds are since 1970 in UTC, rounded down, or for a time since midnight.
	seconds int64
	nanos   int
	// zone is the offset in minutes, plus zoneBias.
	zone int
}

const (
	zoneBias   = 1440
	daySeconds = 86400
)

func momentOf(kind value.Kind, v value.Value) (_ moment, ok bool) {
	if kind == value.TimestampLTZ {
		kind = value.TimestampTZ // it is stored as one, in UTC
	}
	if v.Class() != value.TextClass || len(v.Text()) < len("15:04") || !isDigit(v.Text()[0]) {
		return moment{}, false
	}
	m := datetime.Read(kind, v, time.UTC)
	if kind == value.Time {
		m.Year = 1970
	}
	seconds := m.Wall().Unix() - int64(m.Offset)*60
	isShaped := strings.ContainsAny(v.Text(), "-:") && m.Month >= 1 && m.Month <= 12 && m.Day >= 1
	return moment{seconds, m.Nano, m.Offset + zoneBias}, isShaped
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (m moment) days() int64 { return m.seconds / daySeconds }

// units counts a moment in tenths of a second, hundredths, and so on.
func (m moment) units(scale int) int64 {
	return m.seconds*decimal.Pow10[scale] + int64(m.nanos)/decimal.Pow10[datetime.NanoDigits-scale]
}

// textOf gives what a column of text, or of VARIANT, OBJECT or ARRAY, shows. The last are indented as by the vendor.
func textOf(t value.Type, settings value.Settings) func(value.Value) string {
	format := convert.ISO(t, settings)
	var plain []byte
	var indented bytes.Buffer
	return func(v value.Value) string {
		if t.Kind == value.Text && v.Class() == value.TextClass && !types.IsSQLVariant(t) {
			return v.Text()
		}
		plain = format(plain[:0], v)
		indented.Reset()
		if !t.Kind.IsSemiStructured() || json.Indent(&indented, plain, "", "  ") != nil { // XML and NaN are not JSON
			return value.Alias(plain)
		}
		return value.Alias(indented.Bytes())
	}
}
