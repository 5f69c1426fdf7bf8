package doctor

import (
	"fmt"

	"copyinto/executor/format/sniff"
	"copyinto/executor/format/vocabulary"
	"copyinto/planner/plan"
	"copyinto/planner/value"
)

// mostSkippedByMistake tells a miscounted header from a load that is meant to start further down.
const mostSkippedByMistake = 2

// skippedData counts the rows at the top of a file that the statement passes over, although they would load.
// A row of text alone is not counted: it may be a header.
func (e *evidence) skippedData(layout *sniff.Layout) (count int) {
	format := &e.plan.Format.Delimited
	if layout == nil || e.plan.Format.Type != plan.Delimited || format.Header || format.LastRecord > 0 ||
		layout.Format.Delimited.FieldTerminator != format.FieldTerminator {
		return 0
	}
	skipped := layout.RowsWithin(int(format.SkipLines), int(format.SkipRecords))
	for _, row := range skipped {
		if len(skipped) > mostSkippedByMistake || !e.readsAsData(row) {
			return 0
		}
	}
	return len(skipped)
}

func (e *evidence) readsAsData(row []string) (typed bool) {
	for i, column := range e.plan.Columns {
		field := e.fieldOf(i)
		if field < 0 || field >= len(row) || column.Type.Kind == value.Text || sniff.IsPlaceholder(row[field]) {
			continue
		}
		typed = readable(column.Type, e.plan.Settings, e.plan.Rules, row[field:field+1]) > 0
		if !typed {
			return false
		}
	}
	return typed
}

// skippedRows skips fewer, unless some file needs the skip as it is.
func skippedRows(c *clues) []remedy {
	if c.skipped == 0 || len(c.overSkipped) < min(len(c.result.Listing.Files), mostCompared) ||
		c.skippedData(c.layout) == 0 {
		return nil
	}
	format := &c.plan.Format.Delimited
	cause := "the statement skips rows of data below the header"
	if c.layout.Header == nil {
		cause = "the file has no header, so the statement skips data"
	}
	records := int(format.SkipLines+format.SkipRecords) - c.skippedData(c.layout)
	return []remedy{c.option(cause, vocabulary.Say(c.words.Skip, records))}
}

// stillSkipping names the files that lose rows to a skip which other files need.
func (e *evidence) stillSkipping() Cause {
	return Cause{
		Text: fmt.Sprintf("the rows that the statement skips are data in %s", listOf(e.overSkipped)), Rows: e.skipped,
		Advice: "load the files that have no header with a separate statement",
	}
}
