package autoload

import (
	"context"
	"errors"
	"strconv"

	"copyinto/executor/load"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// The statuses of a load.
const (
	statusLoaded  = "Loaded"
	statusFailed  = "Load failed"
	statusPartial = "Partially loaded"
	statusTimeout = "Timeout"
)

var (
	errTimeout   = &diag.Kind{Text: "the load did not finish within {1}"}
	errWouldFail = &diag.Kind{Text: "the load would fail: it rejects {1}, and --max-errors is {2}"}
)

func resultColumns(s *session.Session) []rows.Column {
	set := types.Of(s.Scope.Settings.Dialect)
	return []rows.Column{
		{Name: "destination_table", Type: set.Text},
		{Name: "rows_parsed", Type: set.BigInt},
		{Name: "rows_loaded", Type: set.BigInt},
		{Name: "status", Type: set.Text},
		{Name: "first_error", Type: set.Text},
		{Name: "first_error_line", Type: set.BigInt},
		{Name: "first_error_character", Type: set.BigInt},
		{Name: "first_error_column_name", Type: set.Text},
	}
}

func result(
	s *session.Session, table string, parsed, loaded int64, status string, firstError ...value.Value,
) *session.Result {
	columns := resultColumns(s)
	row := make([]value.Value, len(columns))
	summary := []value.Value{value.OfText(table), value.OfInt(parsed), value.OfInt(loaded), value.OfText(status)}
	copy(row, append(summary, firstError...))
	return session.Table(columns, row)
}

// timedOut reports an error that came before any row was read. Only a timeout has a result.
func timedOut(s *session.Session, request *Request, err error) (*session.Result, error) {
	if !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	return result(s, request.Table, 0, 0, statusTimeout), errTimeout.New(request.Timeout.String())
}

func (j *job) report(loaded *load.Result, err error) (*session.Result, error) {
	if err == nil && loaded.Rejected > j.MaxErrors {
		loaded.Loaded = 0
		err = errWouldFail.New(session.Count(loaded.Rejected, "row"), strconv.FormatInt(j.MaxErrors, 10))
	}
	status := statusPartial
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		status, err = statusTimeout, errTimeout.New(j.Timeout.String())
	case err == nil && loaded.Rejected == 0:
		status = statusLoaded
	case loaded.Loaded == 0:
		status = statusFailed
	}
	var firstError []value.Value
	for _, file := range loaded.Files {
		if reject := file.First; reject != nil {
			p := j.plan()
			firstError = describeFault(p, reject)
			if err != nil {
				err = diag.From(err).WithHint(hint(p, &reject.Faults[0]))
			}
			break
		}
	}
	if firstError == nil && err != nil {
		firstError = []value.Value{value.OfText(err.Error())}
	}
	parsed := loaded.Parsed
	for _, file := range loaded.Files {
		parsed -= file.Blank
	}
	reply := result(j.s, j.Table, parsed, loaded.Loaded, status, firstError...)
	if loaded.ID != 0 {
		reply.Reply = session.LoadReply
	}
	return reply, err
}

func describeFault(p *plan.Load, reject *load.FirstReject) []value.Value {
	first := &reject.Faults[0]
	line, character := reject.FaultLine, reject.FaultCharacter
	message := wording.Message(p, reject.Reject, first)
	described := []value.Value{value.OfText(message), value.OfInt(line), value.OfInt(character)}
	if first.Column > 0 {
		described = append(described, value.OfText(p.Columns[first.Column-1].Name))
	}
	return described
}
