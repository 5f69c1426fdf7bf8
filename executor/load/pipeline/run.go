package pipeline

import (
	"context"
	"io"
	"strings"

	"copyinto/executor/scratch"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// EventKind says what a run has come to.
type EventKind uint8

const (
	// FileStart comes once a file's top has been read, and FileEnd after all its records.
	FileStart EventKind = iota
	FileEnd
	// SoundRows is a run of consecutive records that became rows.
	SoundRows
	Rejected
	// Blank is a record that is passed over: by the format, or as a repeat in a distinct load.
	Blank
)

// Event is one step of a run. What it points to lasts until the next.
type Event struct {
	Kind EventKind
	// File indexes the files.
	File int
	// Rows holds the sound rows from From up to To. It is nil when rows are only checked.
	Rows     Rows
	From, To int
	Reject   *fault.Reject
	Info     *FileInfo
}

// Run is a load being read. It gives every record of every file once, in order. It must be closed.
type Run struct {
	feed *feed
	seam seam
	tally

	file *openFile
	// records and lines count those of the file before the batch, its top included.
	records, lines int64
	batch          *batch
	// record, row and exception are the next of each in the batch.
	record, row, exception int
	// spanStart is the record behind row 0 of the last event's Rows.
	spanStart int
	reject    fault.Reject

	// finisher runs the ordered steps, into finished. When it faults a row, that row is the next event.
	finisher frame
	finished Rows
	faulted  bool
	faults   []fault.Fault
	// distinct is nil unless repeats are passed over. When it finds one, that row is the next event.
	distinct *distinctRows
	repeated bool
}

// Start prepares a run. It reads nothing yet.
func Start(ctx context.Context, config Config) (*Run, error) {
	e, err := newEngine(config)
	if err != nil {
		return nil, err
	}
	r := &Run{feed: newFeed(ctx, e), finisher: frame{program: e.program}}
	if e.needsOrder() && e.NewRows != nil {
		r.finished = e.NewRows()
	}
	if e.keys != nil {
		r.distinct = newDistinctRows(e.program)
	}
	return r, nil
}

// Close stops the workers and closes the files.
func (r *Run) Close() {
	r.feed.close()
	if r.file != nil {
		r.file.close()
	}
	longest := cap(r.seam.text)
	*r = Run{} // all of it may point into that text
	scratch.MakeRoom(longest)
}

// Progress is how many stored bytes of the current file have been read.
func (r *Run) Progress() int64 {
	if r.batch == nil {
		return 0
	}
	return r.batch.progress
}

// Next gives the next event, with at most limit rows, or io.EOF after the last file. Any other error ends the run.
func (r *Run) Next(limit int) (event Event, err error) {
	defer recoverInto(&err)
	r.countUpTo(r.record, true)
	for {
		switch {
		case r.file == nil:
			return r.startFile()
		case r.file.malformed != nil:
			event, r.file.malformed = Event{Kind: Rejected, File: r.file.index, Reject: r.file.malformed}, nil
			return event, nil
		}
		wanted := r.file.lastRecord - r.records
		if end := int(min(int64(r.batch.records), wanted)); r.record < end {
			return r.nextInBatch(min(end-r.record, limit)), nil
		}
		if r.batch.last || int64(r.record) >= wanted {
			return r.endFile()
		}
		if err := r.advance(); err != nil {
			return Event{}, err
		}
	}
}

func (r *Run) startFile() (Event, error) {
	b, err := r.fetch()
	if err != nil {
		return Event{}, err
	}
	r.file = b.file
	r.records, r.lines = r.file.Skipped, r.file.lines
	r.seam.begin(b)
	r.enter(b)
	for _, s := range r.file.sightings {
		r.add(s)
	}
	// An error waits for the next event, so that the file is known to have been reached.
	if b.err != nil {
		b.records, b.last = 0, false
	}
	return Event{Kind: FileStart, File: r.file.index, Info: &r.file.FileInfo}, nil
}

func (r *Run) fetch() (*batch, error) {
	var b *batch
	if r.feed.ctx.Err() == nil {
		b = r.feed.fetch()
	}
	switch {
	case b != nil:
		return b, nil
	case r.feed.ctx.Err() != nil:
		return nil, context.Cause(r.feed.ctx)
	}
	return nil, io.EOF
}

func (r *Run) enter(b *batch) {
	r.batch, r.record, r.row, r.exception = b, 0, 0, 0
	r.note, r.counted = 0, 0
}

// leave is done with the batch.
func (r *Run) leave() {
	b := r.batch
	r.records += int64(b.records)
	r.lines += int64(b.lines)
	if b.consumed > 0 {
		r.file.cutter.text.Release(b.offset + int64(b.consumed))
	}
	r.enter(nil)
	if b != r.seam.batch {
		r.feed.recycle(b)
	}
}

// advance moves to the file's next batch whose start is known to be a record's.
func (r *Run) advance() error {
	if r.batch.err != nil {
		return r.batch.err
	}
	r.leave()
	for {
		if r.seam.ready() {
			switch b, ok := r.seam.split(r.feed.own, r.file); {
			case !ok:
				return recordTooLong(r.file.URL, r.lines+1)
			case b != nil:
				r.enter(b)
				return b.err
			}
		}
		b, err := r.fetch()
		if err != nil {
			return err
		}
		if b.err != nil {
			return b.err
		}
		if r.seam.waiting() == 0 && (!b.unsplit || b.limit == 0) {
			r.seam.begin(b)
			r.enter(b)
			return nil
		}
		r.seam.extend(b)
		r.feed.recycle(b)
	}
}

// endFile drops whatever was read past the last record that is wanted.
func (r *Run) endFile() (Event, error) {
	file, drained := r.file, r.batch.last || r.seam.last
	if r.batch.err != nil {
		return Event{}, r.batch.err
	}
	file.stopped.Store(true)
	r.leave()
	for !drained {
		b, err := r.fetch()
		if err != nil {
			return Event{}, err
		}
		drained = b.last
		r.feed.recycle(b)
	}
	if column := file.unmatchedColumn(r.feed.program); column > 0 && r.feed.watches(fault.UnmatchedColumn) {
		if rows := min(r.records, file.lastRecord) - file.Skipped; rows > 0 {
			r.add(fault.Sighting{Hazard: fault.UnmatchedColumn, Rows: rows, File: file.index, Column: column})
		}
	}
	file.close()
	r.file = nil
	return Event{Kind: FileEnd, File: file.index}, nil
}

// nextInBatch gives the next record if it is an exception, and otherwise up to limit rows.
func (r *Run) nextInBatch(limit int) Event {
	b := r.batch
	if r.faulted || r.repeated {
		return r.unfinished()
	}
	if r.exception < len(b.exceptions) {
		x := b.exceptions[r.exception]
		limit = min(limit, int(x.record)-r.record)
		if limit == 0 {
			r.exception++
			r.record++
			if x.firstFault == x.endFault {
				r.countUpTo(r.record, false)
				return Event{Kind: Blank, File: r.file.index}
			}
			r.faults = b.faults.appendRange(r.faults[:0], x.firstFault, x.endFault)
			return r.rejected(int(x.record), int(x.fields), r.faults)
		}
	}
	event := Event{Kind: SoundRows, File: r.file.index, Rows: b.rows, From: r.row}
	if r.feed.needsOrder() {
		event.Rows, event.From = r.finished, 0
		limit = r.finishRows(limit)
		if limit == 0 {
			return r.unfinished()
		}
	}
	event.To, r.spanStart = event.From+limit, r.record-event.From
	r.record += limit
	r.row += limit
	r.taken = r.record
	return event
}

// finishRows runs the ordered steps over rows until one faults or repeats, and returns how many did neither.
func (r *Run) finishRows(limit int) int {
	f, values := &r.finisher, r.batch.rows.(*Values)
	if r.finished != nil {
		r.finished.Reset()
	}
	for i := range limit {
		f.reset(1)
		copy(f.values, values.Row(r.row+i))
		for j := range f.fields {
			if field := &f.fields[j]; field.Metadata == plan.FileRowNumber {
				f.values[field.slot] = value.OfInt(r.records - r.file.Skipped + int64(r.record+i) + 1)
			}
		}
		f.run(f.ordered)
		r.faulted = f.rows[0].first != 0
		r.repeated = !r.faulted && r.distinct != nil && r.distinct.repeats(f.values, r.file.index)
		if r.faulted || r.repeated {
			return i
		}
		if f.rows[0].ignored != 0 {
			r.noteIgnored(r.record + i)
		}
		if r.finished != nil {
			r.finished.AddRows(value.GridOf(f.values[:len(f.plan.Columns)]))
		}
	}
	return limit
}

// unfinished gives the row at which finishRows stopped.
func (r *Run) unfinished() Event {
	if r.faulted {
		return r.finishedReject()
	}
	r.repeated = false
	r.countUpTo(r.record, true)
	r.record++
	r.row++
	r.countUpTo(r.record, false)
	return Event{Kind: Blank, File: r.file.index}
}

func (r *Run) finishedReject() Event {
	r.faulted = false
	r.faults = r.finisher.appendFaults(r.faults[:0], 0, r.placeInFile)
	r.record++
	r.row++
	return r.rejected(r.record-1, r.file.shape.width, r.faults)
}

// placeInFile is the fieldPlacer of the ordered steps, which no longer know a field's offset.
func (r *Run) placeInFile(_, source int) (position, offset int) {
	if r.file.reader != nil {
		return placeInPlan(0, source)
	}
	return r.file.shape.places[source] + 1, 0
}

// Refuse makes a reject of a row of the last event, which its receiver found at fault.
// The rows before it count as taken, and those after it once Next is called.
func (r *Run) Refuse(row int, cause fault.Fault) *fault.Reject {
	r.faults = append(r.faults[:0], cause)
	return r.rejected(r.spanStart+row, r.file.shape.width, r.faults).Reject
}

func (r *Run) rejected(index, fields int, faults []fault.Fault) Event {
	r.countUpTo(index, true)
	r.countUpTo(index+1, false)
	r.taken = index + 1
	return Event{Kind: Rejected, File: r.file.index, Reject: r.describe(index, fields, faults)}
}

// describe gives a record of the batch with some faults. It lasts until the next call.
func (r *Run) describe(index, fields int, faults []fault.Fault) *fault.Reject {
	number := r.records + int64(index) + 1
	reject, b := &r.reject, r.batch
	*reject = fault.Reject{
		File: r.file.index, Record: number, Row: number - r.file.Skipped, Fields: fields, Faults: faults,
	}
	if b.block != nil {
		place := b.block.Locate(index)
		reject.Raw, reject.Text, reject.Offset, reject.Line = place.Raw, place.Text, place.Offset, place.Line
		reject.Before = place.Before
	} else {
		start, end := b.bounds(index)
		r.file.setSource(reject, b.data[start:end], b.offset+int64(start))
		reject.Line, reject.Last = r.lineOf(index), b.last && end == len(b.data)
	}
	return reject
}

// FieldTexts fills in the text of each of the plan's fields in the latest reject of a delimited file, or NULL.
// Surplus fields join the last, as they do in SSIS.
func (r *Run) FieldTexts(reject *fault.Reject, texts []value.Value) {
	all := r.feed.scanner.Split(reject.Decoded(), r.feed.nulls)
	format, width := &r.feed.plan.Format.Delimited, r.file.shape.width
	if format.Width != plan.AnyWidth && 0 < width && width < len(all) {
		var rest []string
		for _, field := range all[width-1:] {
			rest = append(rest, field.Text())
		}
		all[width-1] = value.OfText(strings.Join(rest, format.FieldTerminator))
	}
	for i, place := range r.file.shape.places {
		texts[i] = value.Null
		if place >= 0 && place < len(all) {
			texts[i] = all[place]
		}
	}
}

// lineOf is the line where a record of the batch starts. Where records do not end in line feeds, each counts as a line.
func (r *Run) lineOf(index int) int64 {
	if r.batch.block != nil {
		return r.batch.block.Locate(index).Line
	}
	start, _ := r.batch.bounds(index)
	return max(r.lines+int64(r.batch.linesBefore(start)), r.records+int64(index)) + 1
}
