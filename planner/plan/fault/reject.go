package fault

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"copyinto/grammar/diag"
)

// Detail tells apart the faults of one Kind that vendors word differently.
// Rejected-row files store these numbers: add at the end.
type Detail uint8

const (
	Plain Detail = iota
	// TooManyFields is a ColumnCount at the surplus terminator. Field is the first surplus field.
	TooManyFields
	// TooFewFields is a ColumnCount at the record's end. Field is the first missing field.
	TooFewFields
	// TextAfterQuote is a Quoting fault at the character after the closing quote, which is its Value.
	TextAfterQuote
	// QuoteInField is a Quoting fault at a quote inside an unquoted field.
	QuoteInField
	// UnclosedQuote is a Quoting fault at the opening quote.
	UnclosedQuote
	// TerminatorInQuotes is a Quoting fault at a quoted field that a format without quotes would split.
	TerminatorInQuotes
	// LineBreakInField is a Quoting fault at the opening quote of a field that may not span lines.
	LineBreakInField
	// EndOfFileInRecord is a ColumnCount: the file ends before the record's last field starts.
	EndOfFileInRecord
	// RunawayField is a Syntax fault: the field's terminator did not come in time.
	RunawayField
	// StrayCarriageReturn is a Syntax fault: the row terminator leaves a CR in the last field.
	StrayCarriageReturn
	// EpochAsDate is a Conversion of a calendar date in digits, which would be read as epoch seconds.
	EpochAsDate
	// Negative is an Overflow below an unsigned type's zero.
	Negative
	// OddHex is a Conversion of hexadecimal text with half a byte.
	OddHex
	// NoSuchDay is a Conversion of a well-formed date that does not exist or is out of range.
	NoSuchDay
	// InSkippedRecord is a Quoting or ColumnCount fault in a record that was to be skipped.
	InSkippedRecord
	// InExpression is a fault of an expression over sound fields, or of storing its result.
	InExpression
	// NotText is an Encoding fault of a whole file, such as an archive. Err says what the file is.
	NotText
	// NoValue is a NotNull fault of a field that must have a value, whatever is then done with it.
	NoValue
)

// Fault is one thing wrong with a record.
type Fault struct {
	Kind   Kind
	Detail Detail
	// Field and Column count from 1, in the file and in the plan's columns; 0 is the whole row.
	Field, Column int
	// Source counts from 1 in the plan's fields; 0 when the fault is in none of them.
	Source int
	// Offset is the fault's byte within the decoded record.
	// For a bad value it is the field's first byte, or its opening quote.
	Offset int
	// Value is the offending text.
	Value string
	// Constraint names the violated constraint.
	Constraint string
	// Err is set when an expression, a constraint or a JSON or Parquet reader failed, and already has its wording.
	// It is nil for a field that does not convert, and for NULL in a NOT NULL column.
	Err error
}

// IsInFile reports whether the fault is one of reading the record, and not of what is then done with its values.
func (f *Fault) IsInFile() bool {
	return f.Kind < NotNull && f.Detail != InExpression || f.Detail == NoValue
}

// Reject is a rejected record with all its faults, the one that vendors report first.
type Reject struct {
	// File indexes the load's files.
	File int
	// Line is the physical line where the record starts, from 1. Before is how many of its characters come first.
	Line, Before int64
	// Record counts records from the top of the file, from 1, skipped ones included.
	Record int64
	// Row counts data records, from 1, so without the skipped header.
	Row int64
	// Offset is the record's first byte in the uncompressed file.
	Offset int64
	// Raw is the record byte for byte, with its terminator. It may alias a read buffer.
	Raw []byte
	// Text is Raw decoded to UTF-8; nil when Raw is not in another encoding.
	Text []byte
	// Fields is how many fields the record has.
	Fields int
	// Last is set on a file's last record.
	Last   bool
	Faults []Fault
}

// Clone returns a copy that no longer aliases a read buffer.
func (r *Reject) Clone() *Reject {
	clone := r.CloneFaults()
	clone.Raw, clone.Text = bytes.Clone(r.Raw), bytes.Clone(r.Text)
	return clone
}

// CloneFaults returns a copy from whose faults a lasting error can be made.
// It shares the record, which may be 128 MiB.
func (r *Reject) CloneFaults() *Reject {
	clone := *r
	clone.Faults = slices.Clone(r.Faults)
	for i := range clone.Faults {
		f := &clone.Faults[i]
		f.Value = strings.Clone(f.Value)
		if err, ok := errors.AsType[*diag.Error](f.Err); ok {
			f.Err = cloneError(err)
		}
	}
	return &clone
}

func cloneError(err *diag.Error) *diag.Error {
	clone := *err
	clone.Args = make([]string, len(err.Args))
	for i, arg := range err.Args {
		clone.Args[i] = strings.Clone(arg)
	}
	return &clone
}

// Place gives a fault's physical line, and its character on that line, both from 1.
func (r *Reject) Place(f *Fault) (line, character int64) {
	text := r.Decoded()
	before := text[:min(f.Offset, len(text))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	character = int64(utf8.RuneCount(before[lineStart:])) + 1
	if lineStart == 0 {
		character += r.Before
	}
	return r.Line + int64(bytes.Count(before, []byte{'\n'})), character
}

// Decoded is the record in UTF-8, which is what its faults' offsets count.
func (r *Reject) Decoded() []byte {
	if r.Text != nil {
		return r.Text
	}
	return r.Raw
}
