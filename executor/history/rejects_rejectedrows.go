package history

import (
	"context"
	"strconv"
	"strings"

	"copyinto/executor/format/delimited"
	"copyinto/executor/format/jsonfile"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

var (
	errArgument = &diag.Kind{Text: "REJECTED_ROWS takes one argument: '_last' or a load's id"}
	errNoLoad   = &diag.Kind{Text: "this database has no record of {1}"}
)

const listLoads = "SELECT * FROM copyinto.loads"

// findLoad reads REJECTED_ROWS' argument.
func findLoad(l *ledger.Ledger, args []session.Argument) (*ledger.Load, error) {
	if len(args) != 1 {
		return nil, errArgument.New()
	}
	filter, wanted := ledger.Filter{}, "any load"
	if v := args[0].Value; !strings.EqualFold(v.Text(), "_last") {
		filter = (ledger.Filter{ID: v.Int()})
		if v.Class() != value.IntClass {
			filter.ID, _ = strconv.ParseInt(v.Text(), 10, 64)
		}
		wanted = "load " + strconv.FormatInt(filter.ID, 10)
		if filter.ID < 1 {
			return nil, errArgument.New().WithHint(listLoads)
		}
	}
	load, err := l.Find(filter)
	if load == nil && err == nil {
		return nil, errNoLoad.New(wanted).WithHint(listLoads)
	}
	return load, err
}

func rejectedRows(s *session.Session, args []session.Argument) (*rows.Source, error) {
	load, err := findLoad(s.Ledger, args)
	if err != nil {
		return nil, err
	}
	d := s.Scope.Settings.Dialect
	var columns []rows.Column
	for _, name := range load.Columns {
		columns = append(columns, rows.Column{Name: name, Type: types.Of(d).Text})
	}
	text, number := types.Of(d).Text, types.Of(d).BigInt
	columns = append(columns, column(s, "_file", text), column(s, "_line", number), column(s, "_error", text))
	return &rows.Source{Columns: columns, Open: func(ctx context.Context) (rows.Cursor, error) {
		rejected := records{ctx: ctx, ledger: s.Ledger, loads: []*ledger.Load{load}}
		return rows.Ahead(&splitCursor{records: rejected, file: -1}), nil
	}}, nil
}

// splitCursor gives a row for each record, with each column's text as the load found it.
type splitCursor struct {
	records
	columns []plan.Column
	// places gives each field's place in the records of one file.
	file    int
	places  []int
	json    *jsonfile.Splitter
	scanner *delimited.Scanner
	nulls   *delimited.Nulls
	fields  []value.Value
	row     []value.Value
}

func (c *splitCursor) Next() ([]value.Value, error) {
	r, err := c.next()
	if err != nil {
		return nil, err
	}
	p := c.open.Plan
	if err := c.split(p, r); err != nil {
		return nil, err
	}
	c.row = c.row[:0]
	if c.columns == nil {
		c.columns = ledger.RecordColumns(p)
	}
	for _, column := range c.columns {
		text := value.Null
		if slot, fed := column.Value.(*expr.Slot); fed {
			text = c.fields[slot.Index]
		}
		c.row = append(c.row, text)
	}
	file, message := c.open.Load.Files[r.File].Name, wording.Describe(p, r, &r.Faults[0])
	c.row = append(c.row, value.TextOrNull(file), placeInFile(p, r.Line), value.OfText(message))
	return c.row, nil
}

// split finds the text of each of the plan's fields in one record.
func (c *splitCursor) split(p *plan.Load, r *fault.Reject) (err error) {
	c.fields = append(c.fields[:0], make([]value.Value, len(p.Fields))...)
	if p.Format.Type.HasDocuments() {
		if c.json == nil {
			if c.json, err = jsonfile.NewSplitter(p); err != nil {
				return err
			}
		}
		c.json.Split(r.Decoded(), c.fields)
		return nil
	}
	if c.file != r.File {
		c.file, c.places = r.File, p.Places(c.open.Load.Files[r.File].Header)
	}
	if c.scanner == nil {
		c.scanner, c.nulls = delimited.New(&p.Format), delimited.NewNulls(&p.Format)
	}
	texts := c.scanner.Split(r.Decoded(), c.nulls)
	for i, place := range c.places {
		if 0 <= place && place < len(texts) {
			c.fields[i] = texts[place]
		}
	}
	return nil
}
