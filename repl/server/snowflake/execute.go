package snowflake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"copyinto/executor"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
	"copyinto/repl/server"
)

// maxStatements is how many statements one request may hold.
const maxStatements = 10_000

// execution is the running of one request.
type execution struct {
	*protocol
	client  *client
	query   *query
	request *queryRequest
	// engine is the client's, unless the request has jumped the queue.
	engine *server.Session
}

// inSession runs the request in its turn.
func (e *execution) inSession(ctx context.Context, t turn) (answer *reply) {
	err := e.inTurn(ctx, e.client, t, func() error {
		answer = e.answer(ctx, e.client.engine)
		return nil
	})
	if err == nil {
		return answer
	}
	if ctx.Err() != nil {
		err = errCanceled.New()
	}
	return failed(err, e.query.id, &grammar.Secrets{})
}

// besideSession runs the request in a session of its own.
func (e *execution) besideSession(ctx context.Context) *reply {
	engine, err := e.server.OpenSession(dialect.Snowflake)
	if err != nil {
		return refused(err)
	}
	defer engine.Close()
	e.provideFunctions(e.client, engine)
	answer := e.answer(ctx, engine)
	if data, ok := answer.Data.(*result); ok { // it must not change what the driver knows of its own session
		data.finalInfo, data.Parameters = nil, defaultFormats()
	}
	return answer
}

func (e *execution) answer(ctx context.Context, engine *server.Session) *reply {
	e.engine = engine
	var data any
	err := e.server.Guard(func() error {
		return withParameters(engine, e.request.Parameters, func() (err error) {
			limited, release := e.withTimeout(ctx)
			defer release()
			data, err = e.run(limited)
			if err != nil && limited.Err() != nil {
				return stopped(limited)
			}
			return err
		})
	})
	if err != nil {
		return failed(err, e.query.id, &engine.Secrets)
	}
	return succeeded(data)
}

func (e *execution) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	setting := e.engine.Scope.Parameters["STATEMENT_TIMEOUT_IN_SECONDS"]
	seconds, err := strconv.ParseInt(setting, 10, 32)
	if err != nil || seconds <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, time.Duration(seconds)*time.Second, errTimeout.New(setting))
}

// stopped is the error of a statement whose context has ended.
func stopped(ctx context.Context) error {
	if cause := context.Cause(ctx); errTimeout.Is(cause) {
		return cause
	}
	return errCanceled.New()
}

// run gives a *result, or for PUT and GET a *transferData.
func (e *execution) run(ctx context.Context) (any, error) {
	if repeated := e.repeatedPut(); repeated != nil {
		return repeated, nil
	}
	if scanned := e.scanOfKept(); scanned != nil {
		return scanned, nil
	}
	source := &diag.Source{Name: "<sql>", Text: e.request.Text}
	list, err := e.parse(source)
	if err != nil {
		return nil, err
	}
	table, err := readBindings(e.request.Bindings)
	if err != nil {
		return nil, err
	}
	sql := executor.Statement{Source: source, Parsed: list}
	if table.rows != 1 {
		return e.runForEachRow(ctx, sql, table)
	}
	args, err := table.row(0)
	switch {
	case err != nil:
		return nil, err
	case e.request.DescribeOnly:
		return e.describe(ctx, sql, args)
	case len(list) > 1:
		return e.runSeveral(ctx, sql, args)
	case movesFiles(list[0]):
		return e.runTransfer(ctx, sql, args)
	}
	return e.runOne(ctx, e.query.id, sql, args)
}

// parse gives as many statements as the client has said that it sends.
func (e *execution) parse(source *diag.Source) (list []grammar.Statement, err error) {
	err = e.engine.Logging(source, session.Silence{}, func(session.Receiver) error {
		for stmt, err := range grammar.Statements(dialect.Snowflake, source) {
			if err != nil {
				failure := diag.From(err)
				failure.Source = cmp.Or(failure.Source, source)
				return failure
			}
			if len(list) == maxStatements {
				return diag.OverLimit.New("the number of statements in this request", strconv.Itoa(maxStatements))
			}
			list = append(list, stmt)
		}
		return nil
	})
	count, desired := strconv.Itoa(len(list)), cmp.Or(e.engine.Scope.Parameters["MULTI_STATEMENT_COUNT"], "1")
	switch {
	case err != nil:
		return nil, err
	case len(list) == 0:
		return nil, errEmpty.New()
	case desired != "0" && desired != count:
		return nil, errStatementCount.New(count, desired)
	}
	return list, nil
}

// runOne runs a statement under an id, and gives its result.
func (e *execution) runOne(
	ctx context.Context, id string, sql executor.Statement, args []script.Binding,
) (*result, error) {
	kind := kindOf(sql.Parsed[0])
	out := e.newOutput(kind)
	err := e.runInto(ctx, id, sql, args, out)
	if err != nil {
		return nil, errors.Join(err, out.discard())
	}
	return out.finish(id, kind)
}

func (e *execution) runInto(
	ctx context.Context, id string, sql executor.Statement, args []script.Binding, out session.Receiver,
) error {
	e.engine.NextQueryID = id
	defer func() { e.engine.NextQueryID = "" }()
	return e.engine.Run(ctx, sql, args, out)
}

func (e *execution) describe(ctx context.Context, sql executor.Statement, args []script.Binding) (*result, error) {
	columns, err := e.engine.Describe(ctx, sql, args)
	if session.ErrUnknowable.Is(err) || len(sql.Parsed) > 1 {
		err = diag.NotSupported.New("describing anything but one query")
	}
	if err != nil {
		return nil, err
	}
	return e.inMemory(selectKind, session.Table(columns))
}

// inMemory is the request's result, where no one statement has given it.
func (e *execution) inMemory(kind statementKind, table *session.Result) (*result, error) {
	out := e.newOutput(kind)
	if _, err := out.ResultSet(table.Columns, table.Rows, e.engine.Scope.Settings); err != nil {
		return nil, err
	}
	return out.finish(e.query.id, kind)
}

// runSeveral runs statements until one fails. The client then asks for the result of each.
func (e *execution) runSeveral(ctx context.Context, all executor.Statement, args []script.Binding) (*result, error) {
	if slices.ContainsFunc(all.Parsed, movesFiles) {
		return nil, diag.NotSupported.New("PUT or GET among several statements").WithHint("send it by itself")
	}
	var ids, kinds []string
	for _, stmt := range all.Parsed {
		// Each has a source of its own, since the engine looks over the whole of one.
		source := &diag.Source{Name: "<sql>", Text: grammar.Text(all.Source, stmt)}
		parsed, err := grammar.Parse(dialect.Snowflake, source)
		if err != nil {
			return nil, err
		}
		var own []script.Binding
		own, args = shareOf(stmt, args)
		child := newQuery(e.client)
		data, err := e.runOne(ctx, child.id, executor.Statement{Source: source, Parsed: parsed}, own)
		if err != nil {
			return nil, err
		}
		e.finish(e.client, child, succeeded(data))
		ids, kinds = append(ids, child.id), append(kinds, strconv.Itoa(int(data.Kind)))
	}
	column := rows.Column{Name: "multiple statement execution", Type: types.Of(dialect.Snowflake).Text}
	message := []value.Value{value.OfText("Multiple statements executed successfully.")}
	data, err := e.inMemory(severalKind, session.Table([]rows.Column{column}, message))
	if err != nil {
		return nil, err
	}
	data.ResultIDs, data.ResultKinds = strings.Join(ids, ","), strings.Join(kinds, ",")
	return data, nil
}

// scanOfKept answers the query by which Python fetches an asynchronous result, where the engine's RESULT_SCAN cannot:
// for another session's statement, or for a request of several.
func (e *execution) scanOfKept() *result {
	id, isScan := strings.CutPrefix(e.request.Text, "select * from table(result_scan('")
	if !isScan {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	q := e.kept.queries[strings.TrimSuffix(id, "'))")]
	if q == nil || q.reply == nil {
		return nil
	}
	kept, isResult := q.reply.Data.(*result)
	switch {
	case !isResult, kept.Format == arrowFormat && !e.client.readsArrow(e.engine):
		return nil
	case q.session == e.engine.Number && kept.Kind != severalKind:
		return nil
	}
	scanned := *kept
	scanned.QueryID, scanned.Kind, scanned.ResultIDs, scanned.ResultKinds = e.query.id, selectKind, "", ""
	scanned.finalInfo, scanned.Parameters, scanned.spool = finalInfoOf(e.engine), parametersOf(e.engine), nil
	return &scanned
}
