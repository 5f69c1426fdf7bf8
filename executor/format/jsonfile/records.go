package jsonfile

import (
	"strings"

	"copyinto/planner/value/variant"
)

// state is what the text so far means for the text to come.
type state struct {
	// inArray is set within an outer array that is being stripped, and afterElement when a comma is due.
	inArray, afterElement bool
	// midLine is set when the text to come does not start a line.
	midLine bool
}

// parse finds the records of text, and returns how much of it they account for. Unless text
// is final, it stops before any record that more text could change.
func (b *block) parse(text string, s *state, final bool) int {
	b.reset()
	c := cutter{block: b, state: s, text: text, final: final}
	for pos := 0; ; {
		start := c.skipSeparators(pos)
		if start == len(text) {
			if final && s.inArray {
				s.inArray = false
				problem := &variant.Problem{Detail: "incomplete array value"}
				b.records = append(b.records, parsedRecord{start: start, end: start, problem: problem})
			}
			return c.resumeAt(pos, start)
		}
		b.records = append(b.records, parsedRecord{})
		r := &b.records[len(b.records)-1]
		r.start = start
		if !c.record(r) {
			b.records = b.records[:len(b.records)-1]
			return c.resumeAt(pos, start)
		}
		pos, s.afterElement = r.end, s.inArray && r.problem == nil
	}
}

type cutter struct {
	*block
	*state
	text  string
	final bool
	// lineEnd is just past the line of the last record, when records are lines.
	lineEnd int
	doomed  doomed
}

// resumeAt passes the separators from pos to start, and leaves the indentation before start, which recovery looks at.
func (c *cutter) resumeAt(pos, start int) int {
	if c.final {
		return start
	}
	return pos + len(strings.TrimRight(c.text[pos:start], " \t"))
}

// skipSeparators passes white space, commas, and the brackets of an array that is being stripped.
func (c *cutter) skipSeparators(pos int) int {
	for ; ; pos++ {
		pos = variant.SkipSpace(c.text, pos)
		switch {
		case pos == len(c.text):
			return pos
		case c.text[pos] == ',' && (c.inArray || !c.format.Strict):
		case c.text[pos] == '[' && !c.inArray && c.format.StripOuterArray:
			c.inArray = true
		case c.text[pos] == ']' && c.inArray:
			c.inArray = false
		default:
			return pos
		}
		c.afterElement = false
	}
}

// record parses the record at r.start, from which a problem's offset then counts.
// It reports false when the record may go on past the text.
func (c *cutter) record(r *parsedRecord) bool {
	text, start, closed, members := c.text, r.start, c.final, len(c.shape.Members)
	if c.format.Lines {
		if c.lineEnd <= start {
			c.lineEnd = endOfLine(text, start)
		}
		text = text[:c.lineEnd]
		closed = closed || strings.HasSuffix(text, "\n")
	}
	switch {
	case c.afterElement:
		r.problem = &variant.Problem{Detail: "missing comma", Offset: start}
	case c.doomed.starts[start]:
		r.problem = &variant.Problem{Offset: start} // recover words it
	default:
		c.take(c.text, len(text), r)
		if r.problem == nil && !c.inArray {
			r.end, r.problem = c.pastTerminator(text, r.end)
		}
	}
	if r.problem != nil {
		c.shape.Truncate(members)
		if r.problem.Incomplete && !closed {
			return false
		}
		r.end, r.problem = c.recover(text, start, r.problem)
	}
	return r.end < len(text) || closed
}

// pastTerminator takes in the rest of a document's line, unless another document is on it.
// A scalar with more after it is not a document, but a line of CSV or a piece of a broken one.
func (c *cutter) pastTerminator(text string, end int) (int, *variant.Problem) {
	scalar := text[end-1] != '}' && text[end-1] != ']'
	for ; end < len(text); end++ {
		switch b := text[end]; {
		case b == '\n':
			return end + 1, nil
		case b == ' ' || b == '\r' || b == '\t' || b == ',' && !c.format.Strict:
		case c.format.Lines && c.format.Strict, scalar:
			return end, &variant.Problem{Detail: "more than one document on the line", Offset: end}
		default:
			return end, nil
		}
	}
	return end, nil
}

// margin is the indentation of a record that starts its line, and 0 for any other.
func (c *cutter) margin(start int) int {
	if margin := indentation(c.text, start); margin < start || !c.midLine {
		return margin
	}
	return 0
}

// recover decides how far a malformed record reaches, and words its problem from that much alone,
// so that neither depends on what follows.
func (c *cutter) recover(text string, start int, problem *variant.Problem) (end int, _ *variant.Problem) {
	switch {
	case c.inArray:
		end = endOfBadElement(text, start, c.margin(start))
	case c.format.Lines:
		end = len(text)
	default:
		end = endOfBadDocument(text, start, c.margin(start), c.final)
	}
	if problem.Offset > end && !c.inArray {
		c.doomed.learn(text, start, problem)
	}
	alone := strings.TrimRight(text[start:end], "\r\n")
	if _, _, own := c.parser.Next(alone, 0); own != nil && !c.afterElement {
		return end, own
	}
	problem.Offset = min(problem.Offset-start, len(alone))
	return end, problem
}
