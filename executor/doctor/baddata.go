package doctor

import (
	"cmp"
	"fmt"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/format/sniff"
	"copyinto/executor/session"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// badData names the records that are data, and that no reading makes a row of.
func (x *examination) badData(g *group) (causes []Cause) {
	n := x.namerOf(g)
	for _, f := range n.census.FaultsInOrder() {
		seen := n.census.Faults[f]
		cause := finding(f.Kind.String(), seen, "", "")
		if f.Column < 0 {
			cause.Text, cause.Advice = n.badRecord(f, seen.Examples)
		} else {
			cause.Column, cause.Text = n.Want.Columns[f.Column].Name, n.badValue(f, seen.Examples[0].Field)
		}
		if f.Kind == fault.Truncation || f.Kind == fault.Overflow {
			cause.Advice = "if such values are meant, give the column a larger type"
		}
		// Where most rows have a fault, it is more likely that the doctor has not understood the file.
		cause.BadData = seen.Count <= max(n.census.Rows, 1) && !isCommon(seen, n.census)
		causes = append(causes, cause)
	}
	return causes
}

func (n namer) badRecord(f reading.Fault, examples []reading.Example) (text, advice string) {
	first := examples[0]
	switch {
	case !n.IsDelimited():
		return "a record is not well-formed " + string(n.Format.Type) + ": " + first.Field, ""
	case f.Kind == fault.Quoting:
		return "a quote is out of place, or never closes", "a quote within a quoted field must be doubled"
	case f.Kind == fault.Encoding:
		return "a row has bytes that are not " + n.Charset + ", as the rest of the file is",
			"have the file saved in one encoding"
	case f.Detail == fault.TooManyFields:
		return fmt.Sprintf("a row has %d fields where the others have %d, as when a value holds the separator and is not in quotes",
			first.FieldsHad, n.Width), "have the file's producer quote its fields"
	case len(examples) > 1 && examples[1].Line == first.Line+1 && first.FieldsHad+examples[1].FieldsHad == n.Width+1:
		return "a value has a line break and is not in quotes, so its row comes as two short ones",
			"have the file's producer quote its fields"
	case first.End == "":
		return "the file ends in the middle of a row", "check that all of the file arrived"
	}
	fields := session.Count(int64(first.FieldsHad), "field")
	return fmt.Sprintf("a row has %s where the others have %d", fields, n.Width),
		"if only empty fields are left out, have the file written with all its separators"
}

func (n namer) badValue(f reading.Fault, text string) string {
	s, name := &n.Spellings[f.Column], n.Want.Columns[f.Column].Name
	has := name + " has " + reading.Quote(text)
	switch {
	case f.Kind == fault.NotNull:
		return name + " is NOT NULL, and a row has no value for it"
	case f.Kind == fault.Truncation && s.Type.Kind == value.Text:
		return fmt.Sprintf("%s, which is longer than %s takes", has, types.Spell(s.Type))
	case f.Kind != fault.Conversion:
		return fmt.Sprintf("%s, which is outside the range of %s", has, types.Spell(s.Type))
	case sniff.IsPlaceholder(text):
		return has + ", which is text to the statement and not NULL; " + takes(s.Type, n.Want)
	case s.Dates != nil && s.Dates.Models != nil:
		return has + ", which is no date in the form of the others, " + s.Dates.Models[0].String()
	case s.Respells():
		return has + ", which is not written as its other values are"
	case s.Type.Kind.IsTemporal() && sniff.Models(text) != nil && n.census.Rows > 0:
		return has + ", which is no date in the form of the others; " + takes(s.Type, n.Want)
	}
	return has + "; " + takes(s.Type, n.Want)
}

// takes says what a vendor's type reads from a file.
func takes(t value.Type, want *reading.Want) string {
	rules, name := &want.Rules, types.Spell(t)
	switch {
	case t.Kind == value.Boolean && rules.Booleans == convert.BooleanDigit:
		return name + " takes 0 and 1"
	case t.Kind == value.Boolean && rules.Booleans == convert.BooleanNumeric:
		return name + " takes a number, true or false"
	case t.Kind == value.Boolean:
		return name + " takes true, t, yes, y, on and 1, and their opposites"
	case t.Kind == value.Integer && rules.WholeIntegers:
		return name + " takes only digits and a sign"
	case t.Kind.IsNumber():
		return name + " takes only digits, a sign and a point"
	case t.Kind == value.Time:
		return name + " takes a time such as " + cmp.Or(want.Settings.TimeFormat, "15:04:05")
	case t.Kind == value.Date && want.Settings.DateFormat != "":
		return "the statement reads " + name + " as " + want.Settings.DateFormat
	case t.Kind.IsTemporal() && t.Kind != value.Date && want.Settings.TimestampFormat != "":
		return "the statement reads " + name + " as " + want.Settings.TimestampFormat
	case t.Kind == value.Date:
		return name + " takes a day such as 2024-01-31"
	case t.Kind.IsTemporal():
		return name + " takes a moment such as 2024-01-31 15:04:05"
	case t.Kind == value.Binary:
		return name + " takes pairs of hexadecimal digits"
	case t.Kind.IsSemiStructured():
		return name + " takes JSON"
	}
	return "that is no value of " + name
}
