package pipeline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/segmentio/asm/utf8"

	"copyinto/executor/format/delimited"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// chunkTraits are what holds for a whole chunk, and so need not be asked of each field.
type chunkTraits struct {
	// valid is set when every field is known to be UTF-8, and ascii when to be no more than that.
	valid, ascii bool
	// foreign is set when text beyond ASCII has to be noted.
	foreign bool
	// garbled is set when some text may be UTF-8 that was decoded by a code page.
	garbled bool
	// endings is set when the records' line endings need a look.
	endings bool
}

func (w *worker) splitChunk() {
	b, e := w.batch, w.engine
	shape, text := &b.file.shape, b.data[:b.limit]
	w.cursor.Reset(e.scanner, delimited.Piece{Data: b.data, Limit: b.limit, Width: shape.width, Keep: shape.keep})
	traits := w.traitsOf(text)
	for size := min(w.frameRows(shape.keep), b.limit); w.cursor.Scan(size); {
		w.reset(len(w.cursor.Records))
		w.inspectRecords(traits)
		if w.plan.Format.TrimSpace {
			w.cursor.MarkPadded()
		}
		for i := range w.fields {
			w.convertField(&w.fields[i], shape.places[i], traits)
		}
		for _, place := range shape.unread {
			w.noteUnread(place)
		}
		if len(text) > fault.HugeValueSize && w.watches(fault.HugeValue) {
			w.checkHugeValues()
		}
		w.finish(w.placeInRecord, func(row int) int32 { return w.cursor.Records[row].Fields })
	}
	b.consumed = w.cursor.Pos
	b.lines = countLines(text[:b.consumed])
}

// noteUnread notes the rows that have a value at a place that no field reads.
func (w *worker) noteUnread(place int) {
	for row := range w.rows {
		cell := w.cursor.Fields[row*w.cursor.Keep+place]
		if cell.Start == cell.End {
			continue
		}
		text, isNull := w.engine.scanner.Read(w.batch.data, cell, w.engine.nulls, w.scratch)
		if !isNull && strings.TrimSpace(text) != "" {
			w.note(row, fault.UnreadValue, 0)
		}
	}
}

func (w *worker) checkHugeValues() {
	keep := w.cursor.Keep
	for i, cell := range w.cursor.Fields {
		f := w.batch.file.shape.fieldAt(i%keep + 1)
		if f == nil || f.Type.Kind != value.Text || f.Type.Length != 0 || cell.End-cell.Start <= fault.HugeValueSize {
			continue
		}
		w.note(i/keep, fault.HugeValue, f.column)
		if w.plan.Settings.Exact {
			text := value.Alias(w.batch.data[cell.Start:cell.End])
			w.blameField(i/keep, f, fault.Fault{Kind: fault.Truncation, Value: text})
		}
	}
}

func (w *worker) traitsOf(text []byte) chunkTraits {
	ascii := w.cursor.ASCII()
	traits := chunkTraits{
		valid:   ascii || !w.engine.splitsCharacters && utf8.Valid(text),
		ascii:   ascii,
		foreign: !ascii && w.batch.file.oemOnServer,
	}
	traits.garbled = !ascii && w.engine.statedPage != nil && w.engine.statedPage.MayHoldUTF8(text)
	if w.watches(fault.LineEnding) || w.watches(fault.CarriageReturn) {
		traits.endings = serverWantsCR(w.plan) || bytes.IndexByte(text, '\r') >= 0
	}
	return traits
}

func serverWantsCR(p *plan.Load) bool { return strings.HasSuffix(p.ServerRowTerminator, "\r\n") }

func (w *worker) placeInRecord(row, source int) (position, offset int) {
	place := w.batch.file.shape.places[source]
	if place < 0 {
		return 0, 0
	}
	cell := w.cursor.Fields[row*w.cursor.Keep+place]
	return place + 1, w.engine.scanner.Offset(cell) - int(w.cursor.Records[row].Start)
}

// inspectRecords deals with all that concerns a record as a whole.
func (w *worker) inspectRecords(traits chunkTraits) {
	b, format := w.batch, &w.plan.Format.Delimited
	always := traits.endings || format.SkipBlankLines || format.SkipBlankRows
	fewest, most := b.file.shape.usualFields()
	if b.offset == 0 && b.records == 0 && b.file.markIsJunk {
		w.note(0, fault.CodePage, 1)
	}
	records := w.cursor.Records
	b.ends = slices.Grow(b.ends, len(records))[:b.records+len(records)]
	ends := b.ends[b.records:]
	for row := range records {
		r := &records[row]
		ends[row] = r.End
		if always || r.Flaw != fault.Plain || r.Hazards != 0 || r.Fields < fewest || r.Fields > most {
			w.inspect(row, r, traits)
		}
	}
}

func (w *worker) inspect(row int, r *delimited.Record, traits chunkTraits) {
	data, shape := w.batch.data, &w.batch.file.shape
	if w.engine.scanner.IsBlank(data[r.Start:r.TextEnd]) {
		w.abandon(row)
		return
	}
	w.noteAll(row, r.Hazards)
	if traits.endings {
		if endsOtherwise(w.plan, shape, data, r) {
			w.note(row, fault.LineEnding, 0)
		}
		w.checkCarriageReturn(row, r)
	}
	switch {
	case r.Flaw != fault.Plain:
		w.blameRecord(row, r.Fault(data))
	case r.Vanishes:
		w.abandon(row)
	case int(r.Fields) > shape.width && shape.width > 0:
		w.note(row, fault.SurplusDropped, 0)
	case int(r.Fields) < shape.keep && r.Start == r.TextEnd:
		w.note(row, fault.BlankLine, 0)
	case int(r.Fields) < shape.keep:
		w.note(row, fault.FieldsMissing, shape.columnAt(int(r.Fields)+1))
	}
}

// endsOtherwise reports whether the server would make something else of a record's line ending than a person would.
func endsOtherwise(p *plan.Load, shape *shape, data []byte, r *delimited.Record) bool {
	text := data[r.Start:r.End]
	if !serverWantsCR(p) {
		return bytes.HasSuffix(text, []byte("\r\n")) && shape.keepsCR(&p.Rules, data, r)
	}
	if r.TextEnd < r.End && !bytes.HasSuffix(text, []byte("\r\n")) {
		return true
	}
	// When the load imitates the server, such an ending is somewhere inside the record.
	unquoted := p.Format.Delimited.Quote == "" || r.Flaw != fault.Plain || r.TextEnd == r.End && bytes.HasSuffix(text, []byte("\n"))
	if p.Format.Delimited.Stream && shape.width > 1 && r.Flaw == fault.Plain && r.TextEnd < r.End {
		// A record that ends in CR LF with just its own fields has the line feed in a value.
		unquoted = r.Hazards.Has(fault.SurplusJoined) || r.Hazards.Has(fault.QuotedTerminator)
	}
	return p.Settings.Exact && unquoted && countLines(text) > bytes.Count(text, []byte("\r\n"))
}

func (w *worker) checkCarriageReturn(row int, r *delimited.Record) {
	data, shape := w.batch.data, &w.batch.file.shape
	last := r.TextEnd - 1
	if last < r.Start || data[last] != '\r' || r.TextEnd == r.End || !shape.keepsCR(&w.plan.Rules, data, r) {
		return
	}
	if w.note(row, fault.CarriageReturn, shape.columnAt(int(r.Fields))) && r.Flaw == fault.Plain {
		w.blameRecord(row, fault.Fault{
			Kind: fault.Syntax, Detail: fault.StrayCarriageReturn,
			Field: int(r.Fields), Offset: int(last - r.Start), Value: "\r",
		})
	}
}

func (w *worker) blameRecord(row int, cause fault.Fault) {
	cause.Column = w.batch.file.shape.columnAt(cause.Field)
	if w.blame(row, finding{Fault: cause, slot: -1, source: -1}) {
		w.abandon(row)
	}
}

// abandon spares the converters a record whose fields mean nothing.
func (w *worker) abandon(row int) {
	w.skip(row)
	clear(w.cursor.Fields[row*w.cursor.Keep:][:w.cursor.Keep])
}
