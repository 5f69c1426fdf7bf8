package history

import (
	"context"
	"slices"
	"time"

	"copyinto/executor/history/ledger"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// The rejects files show the ledger as relations, in every dialect: copyinto.loads, copyinto.rejects,
// copyinto.ignored and REJECTED_ROWS.

// LedgerRelation resolves this package's relations, and returns nil for any other.
func LedgerRelation(_ context.Context, s *session.Session, r session.Request) (*rows.Source, error) {
	switch {
	case r.Call && r.Name[len(r.Name)-1] == "REJECTED_ROWS":
		return rejectedRows(s, r.Args)
	case r.Call:
	case slices.Equal(r.Name, []string{"COPYINTO", "LOADS"}):
		return loadsTable(s)
	case slices.Equal(r.Name, []string{"COPYINTO", "REJECTS"}):
		return faultsTable(s, false)
	case slices.Equal(r.Name, []string{"COPYINTO", "IGNORED"}):
		return faultsTable(s, true)
	}
	return nil, nil
}

// column is named in the case that the dialect gives an unquoted name, so that it needs no quotes.
func column(s *session.Session, name string, t value.Type) rows.Column {
	return rows.Column{Name: s.Scope.Fold(name, false), Type: t}
}

func loadsTable(s *session.Session) (*rows.Source, error) {
	latest, err := s.Ledger.Find(ledger.Filter{})
	if err != nil {
		return nil, err
	}
	d := s.Scope.Settings.Dialect
	number, text, moment := types.Of(d).BigInt, types.Of(d).Text, types.Of(d).Timestamp
	columns := []rows.Column{
		column(s, "load_id", number), column(s, "started_at", moment), column(s, "table_name", text),
		column(s, "file", text), column(s, "status", text),
		column(s, "rows_parsed", number), column(s, "rows_loaded", number),
		column(s, "rows_rejected", number), column(s, "rows_skipped", number),
	}
	relation := byLoad{ledger: s.Ledger, columns: columns}
	relation.read = func(_ context.Context, loads []*ledger.Load) rows.Cursor {
		return rows.Slice(fileRows(loads, moment, s.Scope.Settings.Location()))
	}
	source := relation.upTo(latest)
	if latest != nil && slices.ContainsFunc(latest.Files, func(f ledger.File) bool { return f.Status != "" }) {
		source.Numbering.Greatest = value.OfInt(latest.ID)
	}
	return source, nil
}

func fileRows(loads []*ledger.Load, moment value.Type, zone *time.Location) (data [][]value.Value) {
	for _, load := range loads {
		started := convert.FromTime(moment, load.Started.In(zone))
		for i := range load.Files {
			if f := &load.Files[i]; f.Status != "" {
				data = append(data, []value.Value{
					value.OfInt(load.ID), started, value.TextOrNull(load.Table.Object),
					value.TextOrNull(f.Name), value.OfText(string(f.Status)),
					value.OfInt(f.Parsed), value.OfInt(f.Loaded), value.OfInt(f.Rejected), value.OfInt(f.Skipped()),
				})
			}
		}
	}
	return data
}

// byLoad is a relation whose first column is a load's id.
type byLoad struct {
	ledger  *ledger.Ledger
	filter  ledger.Filter
	columns []rows.Column
	read    func(context.Context, []*ledger.Load) rows.Cursor
}

// upTo leaves out the loads after the latest, which may be nil, so a statement does not see its own.
func (r byLoad) upTo(latest *ledger.Load) *rows.Source {
	if latest == nil {
		return r.within(1, 0)
	}
	return r.within(1, latest.ID)
}

func (r byLoad) within(first, last int64) *rows.Source {
	r.filter.FirstID, r.filter.LastID = first, last
	open := func(ctx context.Context) (rows.Cursor, error) {
		if first > last {
			return rows.Slice(nil), nil
		}
		loads, err := r.ledger.Loads(r.filter)
		if err != nil {
			return nil, err
		}
		return r.read(ctx, loads), nil
	}
	narrowed := func(low, high int64) *rows.Source { return r.within(max(low, first), min(high, last)) }
	return &rows.Source{Columns: r.columns, Open: open, Numbering: &rows.Numbering{Within: narrowed}}
}

// faultsTable lists the faults of the rejected rows, or else those that were ignored.
func faultsTable(s *session.Session, ignored bool) (*rows.Source, error) {
	latest, err := s.Ledger.Find(ledger.Filter{})
	if err != nil {
		return nil, err
	}
	d := s.Scope.Settings.Dialect
	number, text := types.Of(d).BigInt, types.Of(d).Text
	columns := []rows.Column{
		column(s, "load_id", number), column(s, "table_name", text), column(s, "file", text), column(s, "line", number),
		column(s, "row_number", number), column(s, "byte_offset", number),
		column(s, "column_name", text), column(s, "kind", text),
		column(s, "value", text), column(s, "message", text), column(s, "raw", text),
	}
	relation := byLoad{ledger: s.Ledger, filter: ledger.Filter{Rejecting: !ignored}, columns: columns}
	relation.read = func(ctx context.Context, loads []*ledger.Load) rows.Cursor {
		all := records{ctx: ctx, ledger: s.Ledger, loads: loads, ignored: ignored}
		return rows.Ahead(&faultCursor{records: all})
	}
	return relation.upTo(latest), nil
}

// faultCursor gives a row for each fault of each record.
type faultCursor struct {
	records
	record *fault.Reject
	// faults are those of the record that are still to come.
	faults []fault.Fault
	row    []value.Value
}

func (c *faultCursor) Next() ([]value.Value, error) {
	if len(c.faults) == 0 {
		var err error
		if c.record, err = c.next(); err != nil {
			return nil, err
		}
		c.faults = c.record.Faults
	}
	r, f, load, p := c.record, &c.faults[0], c.open.Load, c.open.Plan
	c.faults = c.faults[1:]
	c.row = append(c.row[:0],
		value.OfInt(load.ID), value.TextOrNull(load.Table.Object), value.TextOrNull(load.Files[r.File].Name),
		placeInFile(p, r.Line), value.OfInt(r.Row), placeInFile(p, r.Offset),
		value.TextOrNull(wording.ColumnName(p, f)), value.OfText(f.Kind.String()),
		value.TextOrNull(f.Value), value.OfText(wording.Message(p, r, f)), value.OfText(value.Alias(r.Raw)))
	return c.row, nil
}

// placeInFile is NULL for a row that came from a query.
func placeInFile(p *plan.Load, n int64) value.Value {
	if len(p.Input.Locations) == 0 {
		return value.Null
	}
	return value.OfInt(n)
}
