package history

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"time"

	"copyinto/executor/history/ledger"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
)

const (
	queryParameters = "END_TIME_RANGE_START? END_TIME_RANGE_END? RESULT_LIMIT? INCLUDE_CLIENT_GENERATED_STATEMENT?"
	queryColumns    = "QUERY_ID QUERY_TEXT DATABASE_NAME SCHEMA_NAME QUERY_TYPE SESSION_ID USER_NAME ROLE_NAME WAREHOUSE_NAME " +
		"WAREHOUSE_SIZE QUERY_TAG EXECUTION_STATUS ERROR_CODE ERROR_MESSAGE START_TIME:instant END_TIME:instant " +
		"TOTAL_ELAPSED_TIME:number BYTES_SCANNED:number ROWS_PRODUCED:number COMPILATION_TIME:number EXECUTION_TIME:number"

	defaultQueries = 100
	mostQueries    = 10_000
)

// queryFilter selects logged statements by when they ended. A zero field selects all.
type queryFilter struct {
	from, to time.Time
	session  string
	limit    int64
	// failed is the view's status for a statement that failed.
	failed string
}

func queryHistory(s *session.Session, args Arguments) (*rows.Source, error) {
	return recent(s, args, "")
}

func sessionHistory(s *session.Session, args Arguments) (*rows.Source, error) {
	return recent(s, args, cmp.Or(args.Text("SESSION_ID"), s.ID))
}

func recent(s *session.Session, args Arguments, sessionID string) (*rows.Source, error) {
	from, fromErr := args.instant(s, "END_TIME_RANGE_START", time.Time{})
	to, toErr := args.instant(s, "END_TIME_RANGE_END", time.Time{})
	limit, limitErr := args.Count("RESULT_LIMIT")
	if err := cmp.Or(fromErr, toErr, limitErr); err != nil {
		return nil, err
	}
	if limit > mostQueries {
		return nil, diag.OverLimit.New("RESULT_LIMIT", "10,000")
	}
	from = later(from, s.Scope.Now.Add(-recentQueries))
	return queryView(s, queryFilter{from, to, sessionID, cmp.Or(limit, defaultQueries), "FAILED_WITH_ERROR"}), nil
}

// admits reports whether a statement ended within the filter's times, and ran in its session if it names one.
func (f queryFilter) admits(q *ledger.Query) bool {
	inTime := !q.End.Before(f.from) && (f.to.IsZero() || !q.End.After(f.to))
	return inTime && (f.session == "" || f.session == q.Session)
}

func queryView(s *session.Session, filter queryFilter) *rows.Source {
	open := func(context.Context) (rows.Cursor, error) {
		c := &queryCursor{filter: filter}
		c.next, c.stop = iter.Pull2(s.Ledger.Queries())
		return c, nil
	}
	return &rows.Source{Columns: snowflake.Columns(queryColumns), Imitates: "QUERY_HISTORY", Open: open}
}

// queryCursor reads the log, newest first.
type queryCursor struct {
	filter queryFilter
	next   func() (*ledger.Query, error, bool)
	stop   func()
	given  int64
}

func (c *queryCursor) Next() ([]value.Value, error) {
	for f := &c.filter; f.limit == 0 || c.given < f.limit; {
		q, err, more := c.next()
		if err != nil || !more {
			return nil, cmp.Or(err, io.EOF)
		}
		if f.admits(q) {
			c.given++
			return c.row(q), nil
		}
	}
	return nil, io.EOF
}

func (c *queryCursor) row(q *ledger.Query) []value.Value {
	status, code := "SUCCESS", ""
	if q.ErrorMessage != "" {
		status = c.filter.failed
	}
	if q.ErrorCode != 0 {
		code = fmt.Sprintf("%06d", q.ErrorCode)
	}
	elapsed := value.OfInt(q.End.Sub(q.Start).Milliseconds())
	return []value.Value{
		value.TextOrNull(q.ID), value.TextOrNull(q.Text), value.TextOrNull(q.Database), value.TextOrNull(q.Schema),
		value.TextOrNull(q.Type), value.TextOrNull(q.Session),
		value.Null, value.Null, value.Null, value.Null, value.OfText(q.Tag),
		value.TextOrNull(status), value.TextOrNull(code), value.TextOrNull(q.ErrorMessage),
		convert.FromTime(instantType, q.Start), convert.FromTime(instantType, q.End), elapsed,
		value.Null, value.OfInt(q.Rows), value.OfInt(0), elapsed,
	}
}

func (c *queryCursor) Close() error {
	c.stop()
	return nil
}
