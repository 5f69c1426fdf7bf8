package wording

import (
	"fmt"
	"strconv"

	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// errBadRow is a reject that ends a load, in our own words. It takes the place and the message.
var errBadRow = &diag.Kind{Text: "{1}: {2}"}

func nativeAbort(p *plan.Load, file *files.File, r *fault.Reject, fatal bool) *diag.Error {
	err := errBadRow.New(Place(p, file, r), Describe(p, r, &r.Faults[0]))
	if limit := p.Policy.MaxRejects; !fatal && limit > 0 {
		err.Notes = []string{"that is one more than the " + session.Count(limit, "row") + " that the load may reject"}
	}
	return err
}

var errOverLimit = &diag.Kind{Text: "more than {1} would be redirected, which REJECT LIMIT does not allow"}

// OverLimit is the error for a row that is one more than a load may redirect.
func OverLimit(p *plan.Load, file *files.File, r *fault.Reject) *diag.Error {
	err := errOverLimit.New(session.Count(p.Policy.MaxRejects, "row"))
	err.Notes = []string{Place(p, file, r) + ": " + Describe(p, r, &r.Faults[0])}
	return err
}

// Place names a reject's first fault as file:line:character, or by its row where there is no file.
func Place(p *plan.Load, file *files.File, r *fault.Reject) string {
	if file == nil {
		return "row " + strconv.FormatInt(r.Row, 10)
	}
	line, character := r.Place(&r.Faults[0])
	return fmt.Sprintf("%s:%d:%d", FileName(p, file), line, character)
}

// ColumnName names the column of a fault; "" when the whole row is at fault.
func ColumnName(p *plan.Load, f *fault.Fault) string {
	switch {
	case f.Column > 0 && f.Column <= len(p.Columns):
		return p.Columns[f.Column-1].Name
	case f.Source > 0:
		return p.Fields[f.Source-1].Label
	}
	return ""
}

// Describe is a fault's Message, with its column.
func Describe(p *plan.Load, r *fault.Reject, f *fault.Fault) string {
	if name := ColumnName(p, f); name != "" && f.Kind != fault.ColumnCount {
		return Message(p, r, f) + " (column " + name + ")"
	}
	return Message(p, r, f)
}

var detailMessages = map[fault.Detail]string{
	fault.QuoteInField:        "a quote stands inside a field that does not start with one",
	fault.UnclosedQuote:       "a quote opens here and never closes",
	fault.TerminatorInQuotes:  "a quoted field holds a terminator, and this format takes quotes as data",
	fault.LineBreakInField:    "a quoted field runs past the end of its line",
	fault.EndOfFileInRecord:   "the file ends in the middle of a record",
	fault.RunawayField:        "the field's terminator does not come",
	fault.StrayCarriageReturn: "the line ends in CR LF, and the row terminator leaves the CR in the last field",
	fault.InSkippedRecord:     "a record that was to be skipped is malformed",
}

// Message says in one line of our own words what is wrong.
func Message(p *plan.Load, r *fault.Reject, f *fault.Fault) string {
	if message, ok := detailMessages[f.Detail]; ok {
		return message
	}
	if f.Err != nil {
		return f.Err.Error()
	}
	switch f.Kind {
	case fault.ColumnCount:
		return widthMessage(p, r, f)
	case fault.Quoting:
		return quote(f.Value) + " follows a closing quote"
	case fault.Encoding:
		return quote(f.Value) + " is not valid " + encodingName(p)
	case fault.Syntax:
		return quote(f.Value) + " is not well-formed JSON"
	case fault.NotNull:
		return "NULL in a column that is NOT NULL"
	case fault.Unique, fault.ForeignKey, fault.Check:
		return "the row breaks the constraint " + f.Constraint
	}
	return valueMessage(TypeAtFault(p, f), f)
}

func widthMessage(p *plan.Load, r *fault.Reject, f *fault.Fault) string {
	has := "the record has " + session.Count(int64(r.Fields), "field")
	switch width := p.Format.Delimited.Width; {
	case width > 0:
		return has + ", not " + strconv.Itoa(width)
	case f.Detail == fault.TooManyFields:
		return has + ", more than the header"
	}
	return has + ", fewer than the header"
}

func encodingName(p *plan.Load) string {
	if p.Format.Encoding == "" {
		return "UTF-8"
	}
	return p.Format.Encoding
}

// TypeAtFault is the type that a fault's value did not fit: its field's, or for an expression its column's.
func TypeAtFault(p *plan.Load, f *fault.Fault) value.Type {
	switch {
	case f.Source > 0 && f.IsInFile():
		return p.Fields[f.Source-1].Type
	case f.Column > 0 && f.Column <= len(p.Columns):
		return p.Columns[f.Column-1].Type
	}
	return value.Type{Name: "its column"}
}

func valueMessage(t value.Type, f *fault.Fault) string {
	text := quote(f.Value)
	switch {
	case f.Detail == fault.EpochAsDate:
		return text + " looks like a date, and would be read as seconds since 1970"
	case f.Detail == fault.NoSuchDay && t.Kind == value.Time:
		return text + " is not a time of day"
	case f.Detail == fault.NoSuchDay:
		return text + " is not a day that " + types.Spell(t) + " has"
	case f.Kind == fault.Overflow:
		return text + " is out of range for " + types.Spell(t)
	case f.Kind == fault.Truncation:
		return text + " is too long for " + types.Spell(t)
	}
	return text + " is not " + expectation(t)
}

func expectation(t value.Type) string {
	switch {
	case t.Kind == value.Integer:
		return "a whole number"
	case t.Kind.IsNumber():
		return "a number"
	case t.Kind == value.Boolean:
		return "a boolean"
	case t.Kind == value.Date:
		return "a date"
	case t.Kind == value.Time:
		return "a time"
	case t.Kind.IsTimestamp():
		return "a timestamp"
	}
	return "a valid " + types.Spell(t)
}

// shownLength bounds a value in a message, in bytes; the whole value is kept beside it.
const shownLength = 60

func quote(text string) string { return strconv.Quote(diag.Clip(text, shownLength)) }
