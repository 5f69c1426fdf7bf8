package history

import (
	"context"
	"errors"
	"io"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

var (
	errNoCopyInSession = &diag.Kind{
		Text:      "this run has made no COPY",
		Snowflake: diag.Snowflake{Text: "SQL compilation error:\nInvalid argument [We couldn't find a copy for this table which occurred during this session ] for table function."},
	}
	errNoSuchJob         = &diag.Kind{Text: "query '{1}' is not a COPY into {2} of the last 64 days"}
	errValidateTransform = &diag.Kind{Text: "VALIDATE does not support a COPY that transforms data during the load"}
	noteAborted          = "VALIDATE returns no rows for a COPY that ON_ERROR = ABORT_STATEMENT ended; copyinto.rejects has the row"
)

// ErrorColumns are those of VALIDATE and of VALIDATION_MODE = RETURN_ERRORS.
func ErrorColumns() []rows.Column {
	return snowflake.Columns("ERROR FILE LINE:number CHARACTER:number BYTE_OFFSET:number CATEGORY CODE:number SQL_STATE " +
		"COLUMN_NAME ROW_NUMBER:number ROW_START_LINE:number REJECTED_RECORD")
}

func validate(s *session.Session, args Arguments) (*rows.Source, error) {
	table, err := args.table(s, "TABLE_NAME")
	if err != nil {
		return nil, err
	}
	job := args["JOB_ID"].Value.Text()
	filter := ledger.Filter{
		TableID:    table.ID,
		QueryID:    strings.ToLower(job),
		IntoTables: true,
		Written:    true,
		Since:      s.Scope.Now.Add(-plan.LoadMemory),
	}
	missing := errNoSuchJob.New(job, table.Name.String()).WithHint("INFORMATION_SCHEMA.QUERY_HISTORY() lists the ids")
	if strings.EqualFold(job, "_last") {
		// As in Snowflake, this is the session's last load whatever its table.
		filter.TableID, filter.QueryID, filter.Session = 0, "", s.ID
		missing = errNoCopyInSession.New().
			WithHint("name an earlier run's COPY by its id, from INFORMATION_SCHEMA.QUERY_HISTORY()")
	}
	load, err := s.Ledger.Find(filter)
	switch {
	case err != nil:
		return nil, err
	case load == nil || job == "":
		return nil, missing
	case load.Details == plan.TransformDetails:
		return nil, errValidateTransform.New().WithHint("SELECT * FROM copyinto.rejects has its rejected rows")
	case load.Error != "":
		s.Out.Note(noteAborted)
		return rows.Of(ErrorColumns(), nil), nil
	}
	open := func(context.Context) (rows.Cursor, error) { return Errors(s, load, nil) }
	return &rows.Source{Columns: ErrorColumns(), Open: open}, nil
}

// Errors streams the first error of each rejected row under ErrorColumns, and then one for each named file that was
// absent.
func Errors(s *session.Session, load *ledger.Load, absent []*files.File) (rows.Cursor, error) {
	c := &errorCursor{load: load, absent: absent}
	if load == nil {
		return c, nil
	}
	var err error
	c.rejects, err = s.Ledger.Rejects(load)
	return c, err
}

type errorCursor struct {
	load    *ledger.Load
	rejects *ledger.Rejects
	absent  []*files.File
}

func (c *errorCursor) Next() ([]value.Value, error) {
	if c.rejects != nil {
		reject, err := c.rejects.Next()
		if err == nil {
			return c.row(reject), nil
		}
		if !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	if len(c.absent) == 0 {
		return nil, io.EOF
	}
	file := c.absent[0]
	c.absent = c.absent[1:]
	return absentRow(file), nil
}

func (c *errorCursor) row(r *fault.Reject) []value.Value {
	p := c.rejects.Plan
	e := wording.Snowflake(p, r)
	record := r.Decoded()
	if r.Last {
		record = wording.WithoutTerminator(p, record)
	}
	return []value.Value{
		value.OfText(e.Text), value.OfText(c.load.Files[r.File].Name),
		value.OfInt(e.Line), Count(e.Character), value.OfInt(e.ByteOffset),
		value.OfText(e.Category), Count(int64(e.Code)), value.TextOrNull(e.State), value.TextOrNull(e.Column),
		value.OfInt(r.Row), value.OfInt(r.Line),
		value.OfText(strings.ToValidUTF8(string(record), "\uFFFD")),
	}
}

func (c *errorCursor) Close() error { return c.rejects.Close() }

func absentRow(file *files.File) []value.Value {
	e := wording.SnowflakeAbsentRow.New(file.URL).In(dialect.Snowflake)
	return []value.Value{
		value.OfText(e.Text), value.OfText(file.Name), value.Null, value.Null, value.Null, value.OfText("other"),
		value.OfInt(int64(e.Code)), value.OfText(e.State), value.Null, value.OfInt(0), value.OfInt(0), value.Null,
	}
}

// Count is NULL for 0.
func Count(n int64) value.Value {
	if n == 0 {
		return value.Null
	}
	return value.OfInt(n)
}
