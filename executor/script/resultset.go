package script

import (
	"strconv"

	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// resultSet is a result that was read to its end. A large one is kept on disk.
type resultSet struct {
	columns []rows.Column
	kept    *scratch.Rows
	// skipped counts the first of the kept rows, which are not the set's.
	skipped int
}

func collect(result *session.Result) (*resultSet, error) {
	set := &resultSet{kept: scratch.NewRows()}
	if result == nil || result.Rows == nil {
		return set, nil
	}
	set.columns = result.Columns
	return set, rows.Each(result.Rows, set.kept.Add)
}

func (s *resultSet) count() int { return s.kept.Len() - s.skipped }

// row counts from 0.
func (s *resultSet) row(n int) ([]value.Value, error) { return s.kept.At(s.skipped + n) }

// after is the set without its first rows.
func (s *resultSet) after(n int) *resultSet {
	return &resultSet{s.columns, s.kept, s.skipped + min(n, s.count())}
}

// only gives the one row, or NULLs where there is none.
func (s *resultSet) only() ([]value.Value, error) {
	switch s.count() {
	case 0:
		return make([]value.Value, len(s.columns)), nil
	case 1:
		return s.row(0)
	}
	return nil, errManyRows.New(strconv.Itoa(s.count()))
}

func (s *resultSet) read() rows.Cursor { return s.kept.ReadFrom(s.skipped) }

func (s *resultSet) result() *session.Result {
	return &session.Result{Columns: s.columns, Rows: s.read()}
}
