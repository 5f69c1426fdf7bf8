// Package scantest holds a plain reference for the scanner, and generators of formats and texts to compare them on.
package scantest

import (
	"strings"

	"copyinto/planner/plan"
)

// Record is a record as the reference reads it. A malformed one has no fields.
type Record struct {
	Raw       string
	Fields    []string
	Malformed bool
}

// Read splits a whole text, one character at a time and with no thought of speed.
// It covers all of a format but skipping, layouts, and quotes in a Stream, for a load whose columns are all text.
func Read(format plan.Format, text string) []Record {
	r := &reader{DelimitedFormat: format.Delimited, trim: format.TrimSpace, rest: text}
	var records []Record
	for r.rest != "" && (!r.Stream || r.Width == 1 || r.rest != r.rowTerminator()) {
		start, atStart := r.rest, *r
		fields := r.record()
		if r.Stream && !r.RunOn && len(fields) < r.Width && atStart.linesAreOneRecord() {
			r.rest, r.RunOn = start, true
			fields, r.RunOn = r.record(), false
		}
		if r.malformed || r.Width > 0 && !r.Ragged && len(fields) != r.Width {
			fields = nil
		}
		records = append(records, Record{start[:len(start)-len(r.rest)], fields, fields == nil})
	}
	return records
}

type reader struct {
	plan.DelimitedFormat
	trim      bool
	rest      string
	malformed bool
}

func (r *reader) record() (fields []string) {
	r.malformed = false
	for more := true; more; {
		var field string
		field, more = r.field(len(fields)+1 == r.Width)
		fields = append(fields, field)
	}
	return fields
}

// linesAreOneRecord reports whether a short line and those after it have just a record's fields between them,
// and are not merely the first of many lines of one length.
func (r reader) linesAreOneRecord() bool {
	if r.FieldTerminator == "" {
		return false
	}
	joined := r
	joined.RunOn = true
	fields := joined.record()
	if len(fields) < r.Width || strings.Contains(fields[r.Width-1], r.FieldTerminator) {
		return false
	}
	blank := r.rowTerminator() != "" && r.rowTerminator() != r.FieldTerminator
	first := len(r.record())
	if blank || r.rest == r.rowTerminator() {
		return false
	}
	last := first
	for len(r.rest) > len(joined.rest) {
		last = len(r.record())
	}
	return last != first || joined.rest != "" && joined.fieldsOnNextLine() != first
}

func (r reader) fieldsOnNextLine() int {
	r.RunOn = false
	return len(r.record())
}

func (r *reader) at(token string) bool { return token != "" && strings.HasPrefix(r.rest, token) }

func (r *reader) eat(token string) bool {
	found := r.at(token)
	if found {
		r.rest = r.rest[len(token):]
	}
	return found
}

func (r *reader) next() string {
	c := r.rest[:1]
	r.rest = r.rest[1:]
	return c
}

func (r *reader) rowTerminator() (longest string) {
	for _, t := range r.RowTerminators {
		if r.at(t) && len(t) > len(longest) {
			longest = t
		}
	}
	return longest
}

// terminator gives the terminator that comes next, if any, and whether another field follows it.
func (r *reader) terminator(last bool) (token string, more bool) {
	row, field := r.rowTerminator(), r.FieldTerminator
	switch {
	case r.Stream && last || !r.at(field):
		if r.RunOn && !last {
			return "", false
		}
		return row, false
	case len(field) > len(row), len(field) == len(row) && !last, r.RunOn:
		return field, true
	}
	return row, false
}

func (r *reader) atEnd(last bool) bool {
	token, _ := r.terminator(last)
	return token != "" || r.rest == ""
}

func (r *reader) skipBlanks() {
	for !r.atEnd(false) && (r.at(" ") || r.at("\t")) {
		r.next()
	}
}

func (r *reader) field(last bool) (text string, more bool) {
	start := r.rest
	if r.trim {
		r.skipBlanks()
	}
	if r.eat(r.Quote) {
		text = r.quoted()
		if r.trim || !r.StrictQuotes {
			r.skipBlanks()
		}
		if !r.atEnd(last) {
			r.malformed = true
			r.unquoted(last)
		}
	} else {
		r.rest = start
		text = r.unquoted(last)
		if r.trim {
			text = strings.Trim(text, " \t")
		}
	}
	token, more := r.terminator(last)
	r.eat(token)
	return text, more
}

func (r *reader) unquoted(last bool) (text string) {
	for {
		if r.eat(r.EscapeUnquoted) {
			switch token, _ := r.terminator(false); {
			case r.eat(r.EscapeUnquoted):
				text += r.EscapeUnquoted
			case r.eat(token):
				text += token
			case !r.EscapeAnything:
				text += r.EscapeUnquoted
			}
			continue
		}
		if r.atEnd(last) {
			return text
		}
		r.malformed = r.malformed || r.StrictQuotes && r.at(r.Quote)
		text += r.next()
	}
}

func (r *reader) quoted() (text string) {
	for {
		token, more := r.terminator(true)
		switch {
		case r.eat(r.Quote + r.Quote):
			text += r.Quote
		case r.eat(r.Quote):
			return text
		case r.rest == "", r.SingleLine && token != "" && !more:
			r.malformed = true
			return text
		case !r.eat(r.Escape):
			text += r.next()
		case r.eat(r.Escape):
			text += r.Escape
		case r.EscapeAnything:
		case r.eat(r.Quote):
			text += r.Quote
		default:
			text += r.Escape
		}
	}
}
