package tds

import (
	"slices"
	"strconv"

	"copyinto/executor"
	"copyinto/executor/run"
	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// mostPrepared bounds what a client that never lets go of a statement can cost.
const mostPrepared = 100_000

var errNoHandle = diag.ServerKind(8179, 4, diag.ReachStatement, "Could not find prepared statement with handle {1}.")

// preparedStatements keeps texts. They are planned when they run, so none is ever out of date.
type preparedStatements struct {
	byHandle map[int64]preparedStatement
	last     int64
}

type preparedStatement struct{ declarations, text argument }

func (p preparedStatement) with(values []argument) call {
	return call{procedure: "sp_executesql", args: slices.Concat([]argument{p.text, p.declarations}, values)}
}

// dispatch runs the procedures about prepared statements, and leaves the others to the session.
func (c *connection) dispatch(next call, r *reply) (returned, error) {
	switch {
	case next.is("sp_prepare"), next.is("sp_prepexec"):
		return c.prepare(next, r)
	case next.is("sp_execute"), next.is("sp_unprepare"):
		return c.usePrepared(next, r)
	}
	return c.execute(next, r)
}

func (c *connection) prepare(next call, r *reply) (back returned, err error) {
	needed := []string{"@handle", "@params", "@stmt"}
	if len(next.args) < len(needed) {
		return back, run.ErrMissingArgument.New(next.procedure, needed[len(next.args)])
	}
	handle, kept := next.args[0], &c.prepared
	statement := preparedStatement{declarations: next.args[1], text: next.args[2]}
	delete(kept.byHandle, handle.Value.Int()) // a client may hand in the one that this replaces
	if len(kept.byHandle) >= mostPrepared {
		return back, diag.OverLimit.New("the number of a connection's prepared statements", strconv.Itoa(mostPrepared))
	}
	if next.is("sp_prepexec") {
		back, err = c.execute(statement.with(next.args[len(needed):]), r)
	} else {
		c.describePrepared(statement, r)
		c.warnOfArray(statement)
	}
	if err != nil || r.callFailed {
		return back, err
	}
	if kept.byHandle == nil {
		kept.byHandle = map[int64]preparedStatement{}
	}
	kept.last++
	kept.byHandle[kept.last] = statement
	handle.Datum = scope.Datum{Type: types.Int, Value: value.OfInt(kept.last)}
	back.outputs = slices.Insert(back.outputs, 0, handle)
	return back, nil
}

// describePrepared sends the columns of a query. Any fault in the statement shows when it runs.
func (c *connection) describePrepared(statement preparedStatement, r *reply) {
	sql := statement.text.Value.Text()
	if declarations := statement.declarations.Value.Text(); declarations != "" {
		sql = "DECLARE " + declarations + "; " + sql
	}
	if columns, err := c.session.Describe(r.ctx, executor.SQL(sql), nil); err == nil {
		r.describe(columns)
	}
}

// warnOfArray follows sp_prepare, which FreeTDS calls only for an array of parameters.
func (c *connection) warnOfArray(statement preparedStatement) {
	if hazard := c.session.Interpreter.ArrayHazard; hazard != nil {
		c.session.Interpreter.ArrayHazard = nil
		c.session.Hazard(&diag.Source{Text: statement.text.Value.Text()}, hazard)
	}
}

func (c *connection) usePrepared(next call, r *reply) (back returned, err error) {
	if len(next.args) == 0 {
		return back, run.ErrMissingArgument.New(next.procedure, "@handle")
	}
	handle := next.args[0].Value.Int()
	statement, found := c.prepared.byHandle[handle]
	switch {
	case !found:
		return back, errNoHandle.New(strconv.FormatInt(handle, 10))
	case next.is("sp_unprepare"):
		delete(c.prepared.byHandle, handle)
		return back, nil
	}
	return c.execute(statement.with(next.args[1:]), r)
}
