package history

import (
	"cmp"
	"errors"
	"io"

	"copyinto/executor/history/ledger"
	"copyinto/executor/scratch"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// largestResult is how much of one result is kept for RESULT_SCAN.
const largestResult = 1 << 30

var (
	errTooLarge = errors.New("it is larger than 1 GiB")
	errUnread   = errors.New("it was not read to its end")
)

// partialReplies names, by their types, the statements that give fewer columns than they do on the server.
var partialReplies = map[string]string{"SHOW": "SHOW", "DESC": "DESCRIBE", "DESCRIBE": "DESCRIBE"}

// result is a statement's rows, kept for RESULT_SCAN.
type result struct {
	rows    *scratch.Rows
	columns []rows.Column
	// lost says why the rows are not all there.
	lost error
	// statement is the type of the statement, such as SHOW.
	statement string
}

func (r *result) add(row []value.Value) {
	if r.lost != nil {
		return
	}
	// Writing to r for every row would slow a query that reads its neighbour in memory on another core.
	if err := r.rows.Add(row); err != nil {
		r.lost = err
	} else if r.rows.Size() > largestResult {
		r.lost = errTooLarge
	}
}

func (r *result) finish() {
	err := r.rows.Shrink()
	if r.lost == nil {
		r.lost = err
	}
}

func (r *result) source() *rows.Source {
	source := r.rows.Source(r.columns)
	source.Imitates = partialReplies[r.statement]
	return source
}

// tee keeps a statement's rows as they pass to the client.
type tee struct {
	journal  *Journal
	rows     rows.Cursor
	query    ledger.Query
	affected int64
	kept     *result
	ended    bool
}

func (t *tee) Next() ([]value.Value, error) {
	row, err := t.rows.Next()
	switch {
	case err == nil:
		t.query.Rows++
		t.kept.add(row)
		return row, nil
	case errors.Is(err, io.EOF):
		return nil, cmp.Or(t.end(nil), io.EOF)
	}
	return nil, t.end(err)
}

// ReadSourceAhead makes a tee a rows.Observer.
func (t *tee) ReadSourceAhead() { t.rows = rows.Ahead(t.rows) }

// Close keeps the whole of a reply that nobody read. Only a query is left unfinished.
func (t *tee) Close() error {
	var err error
	for !t.ended && t.query.Type != selectType {
		_, err = t.Next()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if !t.ended {
		t.kept.lost = errUnread
	}
	return cmp.Or(err, t.rows.Close(), t.end(nil))
}

// end logs the statement, once. It returns the statement's failure, or else the log's.
func (t *tee) end(failure error) error {
	if t.ended {
		return failure
	}
	t.ended, t.kept.statement = true, t.query.Type
	if failure == nil {
		t.kept.finish()
	}
	t.query.Rows = cmp.Or(t.affected, t.query.Rows)
	return t.journal.log(&t.query, t.kept, failure)
}
