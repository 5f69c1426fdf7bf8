package snowflake

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// batchValues is about how many bound values go into one INSERT.
const batchValues = 4000

// runForEachRow runs a write for each row of its arrays, as one statement: all of it happens, or none.
func (e *execution) runForEachRow(ctx context.Context, sql executor.Statement, table *boundTable) (*result, error) {
	kind := kindOf(sql.Parsed[0])
	switch {
	case table.rows == 0:
		return nil, diag.NotSupported.New("binding an empty array")
	case len(sql.Parsed) > 1 || !kind.countsRows() || e.request.DescribeOnly:
		return nil, diag.NotSupported.New("binding an array to anything but one INSERT, UPDATE, DELETE or MERGE")
	}
	batch, err := newBatcher(sql, table)
	if err != nil {
		return nil, err
	}
	total := &totals{}
	defer e.engine.DB.StopWaitingOn(ctx)()
	err = e.engine.DB.Atomic(func() error {
		for from := 0; from < table.rows; from += batch.rows {
			args, err := batch.prepare(from)
			if err != nil {
				return err
			}
			id := ""
			if from+batch.rows >= table.rows {
				id = e.query.id
			}
			if err := e.runInto(ctx, id, sql, args, total); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e.inMemory(kind, session.Table(total.columns, total.counts))
}

// batcher gives a statement as many rows at a time as it can take: many for an INSERT of one row of VALUES, else one.
type batcher struct {
	table *boundTable
	rows  int
	// insert is nil for a statement that is no INSERT.
	insert *grammar.Insert
	// copies are so many of its row, each with placeholders of its own; nil where it takes one row at a time.
	copies [][]grammar.Expr
}

func newBatcher(sql executor.Statement, table *boundTable) (*batcher, error) {
	b := &batcher{table: table, rows: 1}
	b.insert, _ = sql.Parsed[0].(*grammar.Insert)
	if b.insert == nil || !isBatchable(b.insert, table) {
		return b, nil
	}
	b.rows = min(table.rows, max(batchValues/len(table.columns), 1))
	for row := range b.rows {
		parsed, err := grammar.Parse(dialect.Snowflake, &diag.Source{Text: sql.Source.Text})
		if err != nil {
			return nil, err
		}
		values := parsed[0].(*grammar.Insert).Values
		for i, v := range placeholdersOf(values) {
			v.Name = ":" + strconv.Itoa(row*len(table.columns)+i+1)
		}
		b.copies = append(b.copies, values.Rows[0])
	}
	return b, nil
}

// longestBatchable bounds the text that is parsed once for each row of a batch.
const longestBatchable = 64 << 10

// isBatchable reports whether the nth placeholder takes the nth array, and all stand in one row of VALUES.
func isBatchable(insert *grammar.Insert, table *boundTable) bool {
	if insert.Values == nil || len(insert.Values.Rows) != 1 || insert.Span().End > longestBatchable {
		return false
	}
	placeholders := placeholdersOf(insert.Values)
	if len(placeholders) != len(table.columns) || len(placeholders) != len(placeholdersOf(insert)) {
		return false
	}
	for i, v := range placeholders {
		if number := strconv.Itoa(i + 1); table.names[i] != number || v.Name != "?" && v.Name != ":"+number {
			return false
		}
	}
	return true
}

// prepare fits the statement to the batch that starts at a row, and gives its values.
func (b *batcher) prepare(from int) (args []script.Binding, err error) {
	if b.insert != nil && from > 0 {
		b.insert.Overwrite = false // the first batch has emptied the table
	}
	if b.copies == nil {
		return b.table.row(from)
	}
	count := min(b.rows, b.table.rows-from)
	b.insert.Values.Rows = b.copies[:count]
	for index := from; index < from+count; index++ {
		row, err := b.table.row(index)
		if err != nil {
			return nil, err
		}
		for _, arg := range row {
			args = append(args, script.Binding{Datum: arg.Datum})
		}
	}
	return args, nil
}

// totals adds up the counts that writes reply with.
type totals struct {
	session.Silence
	columns []rows.Column
	counts  []value.Value
}

func (t *totals) ResultSet(columns []rows.Column, cursor rows.Cursor, _ value.Settings) (int64, error) {
	if t.columns == nil {
		t.columns, t.counts = slices.Clone(columns), make([]value.Value, len(columns))
	}
	return 1, rows.Each(cursor, func(row []value.Value) error {
		for i, count := range row {
			t.counts[i] = value.OfInt(t.counts[i].Int() + count.Int())
		}
		return nil
	})
}
