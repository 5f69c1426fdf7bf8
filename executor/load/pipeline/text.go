package pipeline

import (
	"strings"
	"unicode/utf8"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// convertText converts a field that is not NULL, with every check that a plain one can do without.
func (w *worker) convertText(row int, f *field, text string, valid bool) {
	if !valid && f.Type.Kind != value.Binary && !utf8.ValidString(text) {
		if !w.replacesInvalid(row, f) {
			w.blameField(row, f, fault.Fault{Kind: fault.Encoding, Value: text})
			return
		}
		text = string([]rune(text)) // each invalid byte becomes one U+FFFD
	}
	v, outcome := f.parser.Parse(text, w.scratch)
	w.values[row*w.stride+f.slot] = v
	if outcome != (convert.Outcome{}) {
		w.judge(row, f, text, outcome)
	}
}

func (w *worker) replacesInvalid(row int, f *field) bool {
	format := &w.plan.Format
	if format.ReplaceInvalid {
		return true
	}
	// A server that checks quotes strictly checks the encoding too; any other garbles the text.
	return !w.note(row, fault.NotUTF8, f.column) && w.watches(fault.NotUTF8) && !format.Delimited.StrictQuotes
}

// judge deals with a conversion that was not clean.
func (w *worker) judge(row int, f *field, text string, o convert.Outcome) {
	if o.Fault != fault.None {
		w.blameField(row, f, fault.Fault{Kind: o.Fault, Detail: detailOf(o.Flags), Value: text})
		return
	}
	if o.Flags&convert.Rounded != 0 {
		w.note(row, fault.DigitsLost, f.column)
	}
	if o.Flags&convert.ShortYear != 0 {
		w.note(row, fault.ShortYear, f.column)
	}
	if o.Flags&convert.DayNumber != 0 {
		w.note(row, fault.DayNumber, f.column)
	}
	if o.Flags&convert.OutsideCodePage != 0 {
		w.note(row, fault.ReplacedCharacters, f.column)
	}
	if o.Flags&convert.EpochAsDate != 0 && w.note(row, fault.EpochDate, f.column) {
		w.blameField(row, f, fault.Fault{Kind: fault.Conversion, Detail: fault.EpochAsDate, Value: text})
	}
}

func detailOf(flags convert.Flags) fault.Detail {
	switch {
	case flags&convert.Negative != 0:
		return fault.Negative
	case flags&convert.OddHex != 0:
		return fault.OddHex
	case flags&convert.NoSuchDay != 0:
		return fault.NoSuchDay
	}
	return fault.Plain
}

func isQuoted(text string) bool {
	return len(text) >= 2 && text[0] == '"' && strings.HasSuffix(text, `"`)
}
