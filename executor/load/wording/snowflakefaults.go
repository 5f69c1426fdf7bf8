package wording

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/variant"
)

// snowflakeFaults words each kind of fault that does not bring its own wording.
var snowflakeFaults = map[fault.Kind]struct {
	category string
	word     func(site) diag.Snowflake
}{
	fault.ColumnCount: {"parsing", site.wrongWidth},
	fault.Quoting:     {"parsing", site.badQuote},
	fault.Encoding:    {"parsing", site.badBytes},
	fault.Syntax:      {"parsing", site.badValue},
	fault.Conversion:  {"conversion", site.badValue},
	fault.Overflow:    {"conversion", site.badValue},
	fault.Truncation:  {"conversion", site.badValue},
	fault.NotNull:     {"other", func(site) diag.Snowflake { return errNull.Snowflake }},
	fault.Check: {"other", func(s site) diag.Snowflake {
		return dataError(100320, "The row violates CHECK constraint %s", s.fault.Constraint)
	}},
	// Snowflake enforces no keys, so these come from a table that another dialect or program made.
	fault.Unique:     {"other", site.ownWords},
	fault.ForeignKey: {"other", site.ownWords},
}

// dataError has the SQLSTATE of bad data. Its code is 0 where only the text is published.
func dataError(code int, format string, args ...any) diag.Snowflake {
	return diag.Snowflake{Code: code, State: "22000", Text: fmt.Sprintf(format, args...)}
}

func inSnowflakeWords(err *diag.Error) diag.Snowflake {
	w := err.In(dialect.Snowflake)
	return diag.Snowflake{Code: w.Code, State: w.State, Text: w.Text}
}

func (s site) ownWords() diag.Snowflake {
	return dataError(0, "%s", Message(s.load, s.reject, s.fault))
}

func (s site) wrongWidth() diag.Snowflake {
	switch {
	case s.setsWidth():
		return dataError(100080, "Number of columns in file (%d) does not match that of the corresponding table (%d), "+
			"use file format option error_on_column_count_mismatch=false to ignore this error", s.reject.Fields, s.load.Format.Delimited.Width)
	case s.fault.Detail == fault.TooManyFields:
		return dataError(100016, "Field delimiter '%s' found while expecting record delimiter '%s'",
			s.fieldDelimiter(), s.recordDelimiter())
	}
	return dataError(100068, "End of record reached while expected to parse column '%s'", s.column(s.missingColumn()))
}

// missingColumn is the column that the first missing field would have filled.
func (s site) missingColumn() int {
	if s.load.Format.Delimited.Width > 0 {
		return s.reject.Fields + 1
	}
	return s.fault.Column
}

func (s site) badQuote() diag.Snowflake {
	format := &s.load.Format.Delimited
	switch found := SnowflakeEscaped(s.fault.Value); {
	case s.fault.Detail == fault.UnclosedQuote:
		return dataError(0, "matching enclosing character '%s' not found before end of file", format.Quote)
	case s.fault.Detail != fault.TextAfterQuote:
		return s.ownWords()
	case format.FieldTerminator == "" || s.fault.Field == format.Width:
		return dataError(100065, "Found character '%s' instead of record delimiter '%s'", found, s.recordDelimiter())
	default:
		return dataError(100065, "Found character '%s' instead of field delimiter '%s'", found, s.fieldDelimiter())
	}
}

func (s site) badBytes() diag.Snowflake {
	var shown strings.Builder
	for text := s.fault.Value; text != ""; {
		char, size := utf8.DecodeRuneInString(text)
		if char == utf8.RuneError && size == 1 {
			fmt.Fprintf(&shown, "0x%02X", text[0])
		} else {
			shown.WriteRune(char)
		}
		text = text[size:]
	}
	return dataError(100144, "Invalid UTF8 detected in string '%s'", shown.String())
}

// variantTargets are the names that Snowflake gives a type when a JSON or Parquet value does not fit it.
var variantTargets = map[value.Kind]string{
	value.Decimal: "FIXED", value.Float: "REAL", value.Boolean: "BOOLEAN", value.Date: "DATE", value.Time: "TIME",
	value.Timestamp: "TIMESTAMP_NTZ", value.TimestampLTZ: "TIMESTAMP_LTZ", value.TimestampTZ: "TIMESTAMP_TZ",
}

func (s site) badValue() diag.Snowflake {
	target := variantTargets[s.fieldType().Kind]
	if target != "" && s.load.Format.Type != plan.Delimited && s.fault.Detail != fault.EpochAsDate {
		text := s.fault.Value
		if !json.Valid([]byte(text)) {
			text = variant.Quote(text)
		}
		return dataError(100071, "Failed to cast variant value %s to %s", text, target)
	}
	settings := s.load.Settings
	settings.Dialect = dialect.Snowflake
	parser, err := convert.NewParser(s.fieldType(), settings, convert.Snowflake)
	if err != nil || s.fault.Detail == fault.EpochAsDate {
		return s.ownWords()
	}
	return inSnowflakeWords(parser.Err(s.fault.Value, convert.Outcome{Fault: s.fault.Kind}))
}

// fieldType is the type that the field at fault was read as, which a transform may change on the way to its column.
func (s site) fieldType() value.Type {
	p, f := s.load, s.fault
	if f.Column == 0 || p.Columns[f.Column-1].Value == nil {
		return TypeAtFault(p, f)
	}
	t := p.Columns[f.Column-1].Type
	expr.Any(p.Columns[f.Column-1].Value, func(e expr.Expr) bool {
		slot, ok := e.(*expr.Slot)
		if ok = ok && p.Fields[slot.Index].Position == f.Field; ok {
			t = p.Fields[slot.Index].Type
		}
		return ok
	})
	return t
}

func (s site) fieldDelimiter() string {
	return SnowflakeEscaped(s.load.Format.Delimited.FieldTerminator)
}

func (s site) recordDelimiter() string {
	terminators := s.load.Format.Delimited.RowTerminators
	if len(terminators) == 0 {
		return "NONE"
	}
	return SnowflakeEscaped(terminators[len(terminators)-1])
}

// SnowflakeEscaped writes a delimiter as Snowflake shows one, with \n for a line feed.
func SnowflakeEscaped(text string) string {
	var out strings.Builder
	for _, char := range text {
		if i := strings.IndexRune("\n\r\t\\", char); i >= 0 {
			out.WriteString(`\` + `nrt\`[i:i+1])
		} else if char < ' ' || char == 0x7f {
			fmt.Fprintf(&out, `\u%04X`, char)
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}
