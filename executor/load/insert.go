package load

import (
	"context"

	"copyinto/executor/session"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
)

// Insert is Run with rows in the place of files: the plan's fields are the cursor's columns.
// Unless it redirects rows, it is no load to the ledger or the session. It closes the cursor.
// visit, unless it is nil, sees each row that is written, with all the table's columns.
// kept is nil unless the plan is likely to come again.
func Insert(
	ctx context.Context, s *session.Session, p *plan.Load, cursor rows.Cursor,
	visit func(row []value.Value) error, kept *Prepared,
) (loaded int64, err error) {
	defer cursor.Close()
	if p, err = diverted(s, p); err != nil {
		return 0, err
	}
	if p.Redirect != nil {
		p = keptAsCSV(p)
	}
	in := kept.takeInsertion()
	defer kept.putInsertion(in)
	in.start(ctx, s, p, visit)
	defer in.abandon()
	err = in.end(in.finish(in.insert(cursor, kept)))
	return in.result.Loaded, err
}

// keptAsCSV gives a plan the format in which its rejected rows are written out, so that they can be split again.
func keptAsCSV(p *plan.Load) *plan.Load {
	described := *p
	described.Format = plan.Format{Type: plan.Delimited, Delimited: plan.DelimitedFormat{
		FieldTerminator: ",", RowTerminators: []string{"\n"}, Quote: `"`, Width: len(p.Fields),
	}}
	return &described
}

// insertBytes is how much of a cursor's rows is gathered for each write.
const insertBytes = 256 << 10

// insertion moves a cursor's rows to a writer.
type insertion struct {
	writer
	*preparation
	// read counts the cursor's rows.
	read int64
	// records holds the gathered rows as CSV, each up to its entry in ends, for a load that redirects.
	records    []byte
	ends       []int
	formatters []convert.Formatter
	offset     int64

	// own is the memory of the writer's job.
	own struct {
		job     job
		result  Result
		outcome [1]Outcome
	}
}

// start forgets all of an earlier statement but its closed sink.
func (in *insertion) start(ctx context.Context, s *session.Session, p *plan.Load, visit func(row []value.Value) error) {
	own := &in.own
	*in = insertion{writer: writer{job: &own.job, sink: in.sink, visit: visit}}
	own.result.Files = own.outcome[:]
	own.job = job{ctx: ctx, session: s, plan: p, result: &own.result, quiet: p.Redirect == nil}
}

func (in *insertion) insert(cursor rows.Cursor, kept *Prepared) (err error) {
	if err := in.open(); err != nil {
		return err
	}
	if in.preparation, err = kept.take(in.session, in.plan, in.use()); err != nil {
		return err
	}
	if !in.quiet {
		if err := in.record(); err != nil {
			return err
		}
		for _, f := range in.plan.Fields {
			in.formatters = append(in.formatters, convert.ISO(f.Type, in.plan.Settings))
		}
	}
	if scan, ok := cursor.(*Scan); ok && in.quiet && !in.shows() && !in.completer.NeedsOrder() {
		err = in.addInParallel(scan)
	} else {
		err = rows.Each(cursor, in.add)
	}
	if err != nil {
		return err
	}
	if err := in.writeGathered(); err != nil {
		return err
	}
	in.result.Ignored = in.completer.Ignored
	in.outcome().settle()
	kept.put(in.preparation)
	return nil
}

func (in *insertion) add(source []value.Value) error {
	if in.shows() {
		source = rows.Clone(source)
	}
	row, faults := in.completer.Complete(source)
	if faults != nil {
		// Earlier rows come first, in case one of them breaks a key.
		if err := in.writeGathered(); err != nil {
			return err
		}
	}
	in.read++
	if !in.quiet {
		in.records = appendCSV(in.records, source, in.formatters)
		in.ends = append(in.ends, len(in.records))
	}
	if faults != nil {
		defer in.clear()
		return in.rejected(in.rejectOf(0, in.read, faults))
	}
	if ignored := in.completer.LastIgnored(); len(ignored) > 0 {
		in.keepIgnored(in.rejectOf(len(in.ends)-1, in.read, ignored))
	}
	in.rows.AddRows(value.GridOf(row))
	if in.rows.Size() < insertBytes {
		return nil
	}
	return in.writeGathered()
}

func (in *insertion) writeGathered() error {
	defer in.clear()
	return in.writeLatest(in.rows)
}

// writeLatest writes rows that end with the last that was read.
func (in *insertion) writeLatest(latest *tableRows) error {
	gathered := latest.Len()
	return in.write(latest, 0, gathered, func(row int, cause fault.Fault) *fault.Reject {
		return in.rejectOf(row, in.read-int64(gathered-row-1), []fault.Fault{cause})
	})
}

func (in *insertion) clear() {
	in.rows.Reset()
	in.offset += int64(len(in.records))
	in.records, in.ends = in.records[:0], in.ends[:0]
}

// rejectOf makes a reject of the gathered row at index, which is the cursor's row of that number.
func (in *insertion) rejectOf(index int, number int64, faults []fault.Fault) *fault.Reject {
	r := &fault.Reject{Line: number, Record: number, Row: number, Fields: len(in.plan.Fields), Faults: faults}
	if !in.quiet {
		start := 0
		if index > 0 {
			start = in.ends[index-1]
		}
		r.Raw, r.Offset = in.records[start:in.ends[index]], in.offset+int64(start)
	}
	return r
}
