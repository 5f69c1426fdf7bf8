package doctor

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/executor/format/vocabulary"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

var lineEndingNames = map[string]string{"\n": "LF", "\r\n": "CR LF", "\r": "CR"}

// isDelimited reports whether the statement reads delimited text by its options, and not by a format file.
func (c *clues) isDelimited() bool {
	hasOwnEnd := func(f plan.FieldLayout) bool { return f.Terminator != "" || f.Size > 0 }
	return c.layout != nil && c.plan.Format.Type == plan.Delimited &&
		!slices.ContainsFunc(c.plan.Format.Delimited.Layout, hasOwnEnd)
}

// wrongLayout proposes at once every difference between the file and the statement, as each can hide the others.
func wrongLayout(c *clues) []remedy {
	switch {
	case c.layout != nil && c.hasFormatFile() && !c.isDelimited():
		return []remedy{c.unskippedHeader()}
	case !c.isDelimited() || len(c.otherSeparator) > 0:
		return nil
	}
	declared, found := c.plan.Format.Delimited, c.layout.Format.Delimited
	var r remedy
	ending := c.sample.LineEnding()
	endsLines := slices.Contains(declared.RowTerminators, ending)
	// A terminator such as |\n that the file does hold is no mistake.
	isCustom := slices.ContainsFunc(declared.RowTerminators, func(t string) bool {
		return lineEndingNames[t] == "" && bytes.Contains(c.sample.Text, []byte(t))
	})
	if ending != "" && !isCustom && (!endsLines || c.saw(fault.LineEnding) != nil) {
		cause := "the lines end in " + lineEndingNames[ending] + ", which is not what the server would look for"
		r = append(r, c.option(cause, c.lineEnding(ending))...)
	}
	// FORMAT = 'CSV' changes the default separator, so a statement that adds it must name its own.
	needsQuotes := c.layout.Quoted && declared.Quote != found.Quote
	if c.layout.Width > 1 && (declared.FieldTerminator != found.FieldTerminator || needsQuotes && declared.Stream) {
		cause := fmt.Sprintf("the fields are separated by %s, not %s",
			strconv.Quote(found.FieldTerminator), strconv.Quote(declared.FieldTerminator))
		r = append(r, c.option(cause, vocabulary.Say(c.words.Delimiter, found.FieldTerminator))...)
	}
	lateQuotes := c.saw(fault.QuotesKept) != nil || c.saw(fault.QuotedTerminator) != nil || c.quotedSample()
	if needsQuotes || lateQuotes && declared.Quote == "" {
		quote, name := `"`, "quotes"
		if found.Quote == "'" {
			quote, name = "'", "single quotes"
		}
		cause := "the fields are in " + name + ", which the statement does not declare"
		r = append(r, c.option(cause, vocabulary.Say(c.words.Quote, quote))...)
	}
	if found.Escape != "" && declared.Escape == "" {
		r = append(r, c.option("quotes within fields are escaped with a backslash", c.words.Escape)...)
	}
	if c.layout.Format.TrimSpace && !c.plan.Format.TrimSpace {
		r = append(r, c.option(paddingCause, c.words.Trim)...)
	}
	return []remedy{append(r, c.unskippedHeader()...)}
}

// lineEnding declares one. T-SQL's hexadecimal names bytes, so in UTF-16 the characters must be named instead.
func (c *clues) lineEnding(ending string) []vocabulary.Setting {
	if c.copyInto() == nil && strings.HasPrefix(c.sample.Charset, "UTF16") {
		return vocabulary.One("ROWTERMINATOR", "'"+strings.NewReplacer("\r", `\r`, "\n", `\n`).Replace(ending)+"'")
	}
	return vocabulary.Say(c.words.LineEnding, ending)
}

// quotedSample reports whether a rejected row, which may lie beyond the file's sample, has a
// field that opens with a quote.
func (c *clues) quotedSample() bool {
	opening := c.plan.Format.Delimited.FieldTerminator + `"`
	return c.find(func(g *group) bool {
		s := g.samples[0]
		return strings.Contains(c.plan.Format.Delimited.FieldTerminator+s.Before+s.Marked+s.After, opening)
	}) != nil
}

func (c *clues) unskippedHeader() remedy {
	declared := c.plan.Format.Delimited
	top, cause := c.layout.Titles, "the first row is a header"
	if (c.layout.Header != nil || c.onlyTopRowIsTooLong()) && !declared.Header {
		top++
	}
	if int64(top) <= declared.SkipLines+declared.SkipRecords || len(c.headless) > 0 {
		return nil
	}
	if c.plan.Target == nil && len(c.misplaced) > 0 && c.layout.Titles == 0 {
		return nil // a rowset must read such a header, and not skip it
	}
	isNamed := func(column plan.Column) bool { return sniff.FindName(c.layout.Header, column.Name) >= 0 }
	if len(c.layout.Rows) == 0 && !slices.ContainsFunc(c.plan.Columns, isNamed) {
		return nil // with no rows below it, it may as well be a bad row
	}
	if c.layout.Titles > 0 {
		cause = fmt.Sprintf("the first %d rows are titles and a header", top)
	}
	return c.option(cause, vocabulary.Say(c.words.Skip, top))
}

// onlyTopRowIsTooLong recognises a header above codes, where all is text: several columns
// overflow, and only in the first row.
func (c *clues) onlyTopRowIsTooLong() bool {
	return c.layout.HeaderInDoubt && len(c.columns) > 1 && c.result.Parsed > c.result.Rejected &&
		c.find(func(g *group) bool { return g.sort != topRow || g.kind != fault.Truncation }) == nil
}

func backslashes(c *clues) []remedy {
	if !c.isDelimited() || c.find(func(g *group) bool { return g.backslash }) == nil {
		return nil
	}
	if c.plan.Format.Delimited.EscapeUnquoted != "" && c.has(fault.ColumnCount) {
		const cause = "a backslash in the data escapes the separator or line end after it"
		return []remedy{c.option(cause, c.words.PlainBackslash)}
	}
	if c.plan.Format.Delimited.Escape == "" {
		return []remedy{c.option("the file escapes with backslashes", c.words.Escape)}
	}
	return nil
}

func blankLines(c *clues) []remedy {
	rejected := c.find(func(g *group) bool { return g.sort == blankRow }) != nil
	if !c.isDelimited() || !rejected && c.saw(fault.BlankLine) == nil {
		return nil
	}
	return []remedy{c.option(blankCause, c.words.SkipBlanks)}
}

const (
	blankCause   = "the file has blank lines"
	footerCause  = "the file ends with a line that is not a row, such as a total"
	paddingCause = "the fields are padded with spaces"
)

// isFooter tells a closing line from a last row that is just bad: it is short or starts with
// a label, and no other row is like it.
func (c *clues) isFooter(g *group) bool {
	if g.sort != lastRow || c.rowsOf(symptom{g.kind, g.detail, g.column, ordinaryRow}) > 0 {
		return false
	}
	s := g.samples[0]
	return sniff.IsFooter(s.Before + s.Marked + s.After)
}

func footer(c *clues) []remedy {
	g := c.find(c.isFooter)
	if g == nil || !c.isDelimited() || len(c.result.Files) != 1 {
		return nil
	}
	return []remedy{c.option(footerCause, vocabulary.Say(c.words.StopAt, g.lastRecord-1))}
}

func padding(c *clues) []remedy {
	isPadded := func(text string) bool { return strings.TrimSpace(text) != text }
	for _, faults := range c.columns {
		refused := slices.Concat(faults.values[fault.Conversion], faults.values[fault.Truncation])
		if slices.ContainsFunc(refused, isPadded) && c.isDelimited() {
			return []remedy{c.option(paddingCause, c.words.Trim)}
		}
	}
	return nil
}
