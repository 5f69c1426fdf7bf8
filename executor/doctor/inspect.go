package doctor

import (
	"context"
	"slices"

	"copyinto/executor/files"
	"copyinto/executor/format"
	"copyinto/executor/format/sniff"
	"copyinto/planner/plan"
)

// mostCompared is how many of a load's files have their first rows compared with the suspect's.
const mostCompared = 50

// lookInto reads the start of the suspect file without the statement's assumptions.
// A file that cannot be read has already failed the dry run with the same error, so errors are dropped here.
func (x *examination) lookInto(ctx context.Context, e *evidence) {
	if e.result.Listing == nil {
		e.result.Listing, _ = x.Session.Files.List(ctx, e.plan.Input)
	}
	e.chooseSuspect()
	if e.suspect == nil {
		return
	}
	if e.score() > 0 {
		e.undecoded, _ = sniff.Take(ctx, e.suspect, "")
	}
	e.sample, _ = sniff.Take(ctx, e.suspect, e.plan.Format.Encoding)
	if e.sample != nil && e.sample.Type == plan.Delimited {
		e.layout = e.layoutOf(e.sample)
		x.compareFiles(ctx, e)
		x.findSkippedData(ctx, e)
	}
	format := format.Of(e.plan.Format.Type)
	if e.err != nil && format.Declares {
		schema := format.NewSchema(e.plan)
		_, _ = schema.Observe(ctx, e.suspect, 0)
		e.stored = schema.Headings()
	}
	e.misplaced = misplacedColumns(e)
}

// chooseSuspect picks a file when no reject has: that of the first hazard, the last that was
// reached, or the first listed.
func (e *evidence) chooseSuspect() {
	if e.suspect == nil && len(e.result.Hazards) > 0 {
		e.suspect = e.fileOf(e.result.Hazards[0])
	}
	if e.suspect == nil && len(e.result.Files) > 0 {
		e.suspect = e.result.Files[len(e.result.Files)-1].File
	}
	if listing := e.result.Listing; e.suspect == nil && listing != nil && len(listing.Files) > 0 {
		e.suspect = listing.Files[0]
	}
}

// layoutOf works out a file's layout, and keeps the statement's separator where most rows
// load and it fits as well as any.
func (e *evidence) layoutOf(sample *sniff.Sample) *sniff.Layout {
	given := sniff.Given{}
	for _, column := range e.plan.Columns {
		given.Columns = append(given.Columns, sniff.Column{Name: column.Name, Type: column.Type})
	}
	found := sample.Layout(given)
	if e.result.Rejected*2 > e.result.Parsed {
		return found
	}
	if own := e.plan.Format.Delimited.FieldTerminator; own != "" && found.Format.Delimited.FieldTerminator != own {
		given.Delimiter = own
		declared := sample.Layout(given)
		if declared.Width == e.plan.Format.Delimited.Width && len(declared.Rows) >= len(found.Rows) {
			return declared
		}
	}
	return found
}

// compareFiles finds the files for which a fix that suits the suspect would lose or misplace values.
func (x *examination) compareFiles(ctx context.Context, e *evidence) {
	if e.layout.Header == nil && e.result.Rejected == 0 || e.result.Listing == nil || e.plan.Format.Delimited.Header {
		return
	}
	files := e.result.Listing.Files
	for _, file := range files[:min(len(files), mostCompared)] {
		if file.URL == e.suspect.URL {
			continue
		}
		switch other := x.otherLayout(ctx, e, file); {
		case other == nil || len(other.Rows) == 0:
		case other.Width > 1 && e.layout.Width > 1 &&
			other.Format.Delimited.FieldTerminator != e.layout.Format.Delimited.FieldTerminator:
			e.otherSeparator = append(e.otherSeparator, file.Name)
		case e.layout.Header == nil:
		case other.Header == nil && !slices.Equal(other.Rows[0], e.layout.Header):
			e.headless = append(e.headless, file.Name)
		case isReordered(e.layout.Header, other.Header):
			e.reordered = append(e.reordered, file.Name)
		}
	}
}

// findSkippedData is of no use to a hint, which is about why a load failed.
func (x *examination) findSkippedData(ctx context.Context, e *evidence) {
	format := &e.plan.Format.Delimited
	if x.hintOnly || format.SkipLines+format.SkipRecords == 0 || e.result.Listing == nil {
		return
	}
	files := e.result.Listing.Files
	for _, file := range files[:min(len(files), mostCompared)] {
		layout := e.layout
		if file.URL != e.suspect.URL {
			layout = x.otherLayout(ctx, e, file)
		}
		if count := e.skippedData(layout); count > 0 {
			e.overSkipped, e.skipped = append(e.overSkipped, file.Name), e.skipped+int64(count)
		}
	}
}

// otherLayout is that of a file besides the suspect, worked out once; nil unless the file is delimited.
func (x *examination) otherLayout(ctx context.Context, e *evidence, file *files.File) *sniff.Layout {
	key := file.URL + "\x00" + e.plan.Format.Encoding
	layout, known := x.layouts[key]
	if !known {
		if sample, err := sniff.Take(ctx, file, e.plan.Format.Encoding); err == nil && sample.Type == plan.Delimited {
			layout = e.layoutOf(sample)
		}
		x.layouts[key] = layout
	}
	return layout
}

// isReordered reports whether two headers have some name in different places.
func isReordered(header, other []string) bool {
	for _, name := range header {
		if at := sniff.FindName(other, name); name != "" && at >= 0 && at != sniff.FindName(header, name) {
			return true
		}
	}
	return false
}
