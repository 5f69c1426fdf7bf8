package doctor

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

// absentTerminator is the first of a format file's terminators that the data file lacks,
// with its field from 1; 0 when it has all.
func (e *evidence) absentTerminator() (field int, terminator string) {
	if e.sample == nil || !e.hasFormatFile() {
		return 0, ""
	}
	format := e.plan.Format.Delimited
	for i := range format.Width {
		var f plan.FieldLayout // a plan has none for fields that all end alike
		if i < len(format.Layout) {
			f = format.Layout[i]
		}
		terminators := []string{cmp.Or(f.Terminator, format.FieldTerminator)}
		if f.Terminator == "" && i == format.Width-1 {
			terminators = format.RowTerminators
		}
		isHeld := func(t string) bool { return bytes.Contains(e.sample.Text, []byte(t)) }
		if f.Size == 0 && len(terminators) > 0 && !slices.ContainsFunc(terminators, isHeld) {
			return i + 1, terminators[0]
		}
	}
	return 0, ""
}

func (e *evidence) hasFormatFile() bool {
	return slices.ContainsFunc(e.plan.Options, func(o plan.Option) bool { return o.Name == "FORMATFILE" && o.Written })
}

func formatFileCause(field int, terminator string) string {
	return fmt.Sprintf("the format file ends field %d with %s, which the data file does not have",
		field, terminatorText(terminator))
}

func terminatorText(terminator string) string {
	if strings.HasPrefix(terminator, "'") {
		return diag.Escape(terminator) + " (single quotes are part of a terminator)"
	}
	return strconv.Quote(terminator)
}

// highTerminator serves a terminator beyond ASCII, which the server reads in the ANSI code
// page while it reads the data in the OEM one.
func highTerminator(c *clues) []remedy {
	field, terminator := c.absentTerminator()
	if field == 0 || utf8.RuneCountInString(terminator) == len(terminator) {
		return nil
	}
	cause := fmt.Sprintf("the format file ends field %d with %q, but the data is read in a code page where that byte is another character", field, terminator)
	return []remedy{c.option(cause, vocabulary.Say(c.words.Encoding, "WINDOWS1252"))}
}

// wrongFormatFile replaces a format file that does not fit with options, where it maps each
// field to the column in its place.
func wrongFormatFile(c *clues) []remedy {
	field, terminator := c.absentTerminator()
	_, isBulkInsert := c.stmt.(*grammar.BulkInsert)
	if !isBulkInsert || field == 0 || c.layout == nil || c.layout.Width != len(c.plan.Columns) {
		return nil
	}
	for column := range c.plan.Columns {
		if c.fieldOf(column) != column {
			return nil
		}
	}
	found := c.layout.Format.Delimited
	settings := c.words.Delimiter(found.FieldTerminator)
	if ending := c.sample.LineEnding(); ending != "" {
		settings = append(settings, c.lineEnding(ending)...)
	}
	if c.layout.Quoted {
		settings = append(settings, c.words.Quote(found.Quote)...)
	}
	r := c.option(formatFileCause(field, terminator), settings)
	r[0].change, r[0].edits = r[0].change+" in place of FORMATFILE", append(r[0].edits, dropOption("FORMATFILE"))
	return []remedy{r}
}
