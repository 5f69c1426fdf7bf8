package script

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr/javascript"
	"copyinto/planner/precheck"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

var errStatementCount = &diag.Kind{Snowflake: diag.Snowflake{
	Code: 8, State: "0A000", Text: "Actual statement count {1} did not match the desired statement count 1.",
}}

// inJavaScript returns nil for a routine in any other language.
func (r *routine) inJavaScript() *grammar.CreateProcedure {
	procedure, ok := r.statement.(*grammar.CreateProcedure)
	if !ok || procedure.Language != catalog.JavaScript || procedure.Text == nil {
		return nil
	}
	return procedure
}

// signatureOf gives the types by which JavaScript reads a procedure's arguments, and writes its result.
func (rs *routineStore) signatureOf(procedure *grammar.CreateProcedure) (*catalog.Routine, error) {
	if procedure.Returns == nil {
		return nil, diag.NotSupported.New("RETURNS TABLE in a JavaScript procedure")
	}
	returns, err := rs.values.resolveType(procedure.Returns)
	if err != nil {
		return nil, err
	}
	signature := &catalog.Routine{Returns: returns}
	for _, p := range procedure.Parameters {
		t, err := rs.values.resolveType(p.Type)
		if err != nil {
			return nil, err
		}
		signature.Parameters = append(signature.Parameters, catalog.Field{Name: p.Name.Folded(), Type: t})
	}
	return signature, nil
}

// checkScriptTypes leaves a type that is not supported to the call.
func (rs *routineStore) checkScriptTypes(r *routine) error {
	if r.inJavaScript() == nil {
		return nil
	}
	signature, _ := rs.signatureOf(r.inJavaScript())
	if signature == nil {
		return nil
	}
	return javascript.CheckTypes(rs.s.Scope, signature)
}

// programOf compiles a JavaScript procedure, which the server too does only when it is called.
func (rs *routineStore) programOf(r *routine) (*javascript.Program, error) {
	if r.program != nil {
		return r.program, nil
	}
	procedure := r.inJavaScript()
	signature, err := rs.signatureOf(procedure)
	if err != nil {
		return nil, atCall(err)
	}
	r.program, err = javascript.Compile(procedure.Name.Last().Folded(), signature, r.bodySource)
	return r.program, err
}

// scriptLoads lists the loads that a JavaScript procedure spells out. One that does not compile has none.
func (rs *routineStore) scriptLoads(r *routine) []session.Site {
	if r.inJavaScript() == nil || !grammar.MayLoad(r.bodySource.Text) {
		return nil
	}
	program, err := rs.programOf(r)
	if err != nil {
		return nil
	}
	return builtLoads(r.bodySource, program.Outline().Loads)
}

func builtLoads(source *diag.Source, spans []diag.Span) (sites []session.Site) {
	for _, span := range spans {
		sites = append(sites, session.Site{Source: source, Span: span, Label: dynamicLoad})
	}
	return sites
}

// runJavaScript runs the procedure whose frame has begun. A survey only compiles it.
func (in *Interpreter) runJavaScript(ctx context.Context, r *routine) (*jump, error) {
	program, err := in.routines.programOf(r)
	if err != nil {
		return nil, err
	}
	if in.survey != nil {
		in.survey.passOverScript(ctx)
		return nil, nil
	}
	procedure := r.inJavaScript()
	args := make([]value.Value, len(procedure.Parameters))
	for i, p := range procedure.Parameters {
		args[i] = in.frame.find(p.Name.Text).Value
	}
	host := &scriptHost{in: in, ctx: ctx, program: program}
	returned, err := program.Call(&in.s.Scope.Env, host, args)
	if err := host.finish(err); err != nil {
		return nil, err
	}
	t, err := in.values.resolveType(procedure.Returns)
	return &jump{verb: returning, value: &scope.Datum{Type: t, Value: returned}, carries: host.latest}, err
}

// scriptHost runs the statements of one call of a JavaScript procedure, and follows the errors that it is thrown.
type scriptHost struct {
	in      *Interpreter
	ctx     context.Context
	program *javascript.Program

	// latest is the last error since a transaction began, which a ROLLBACK is taken to be because of.
	latest *failure
	// failedLoads are all the loads that have failed.
	failedLoads []*failure
	// sinceLoad are the other errors that no load has followed, one for each place.
	sinceLoad []thrownAt
	hasLoaded bool
}

type thrownAt struct {
	*failure
	stack []int
}

// Execute implements javascript.Host.
func (h *scriptHost) Execute(stmt javascript.Statement) (*javascript.Result, error) {
	isLoad := grammar.MayLoad(stmt.Text) && precheck.MentionsLoad(h.in.dialect(), stmt.Text)
	if isLoad {
		h.hasLoaded, h.sinceLoad = true, nil
	}
	wasOpen := h.in.s.DB.InTransaction()
	result, err := h.run(stmt)
	if err == nil {
		if !wasOpen && h.in.s.DB.InTransaction() {
			h.latest = nil
		}
		return result, nil
	}
	f := h.in.failureOf(h.ctx, nil, err)
	source := h.in.frame.source
	line := source.ScriptPosition(stmt.Stack[0]).Line
	if note := "run from " + source.Name + ":" + strconv.Itoa(line); !slices.Contains(f.err.Notes, note) {
		f.err.Notes = append(slices.Clip(f.err.Notes), note)
	}
	f.load, h.latest = f.load || isLoad, f
	samePlace := func(other thrownAt) bool { return slices.Equal(other.stack, stmt.Stack) }
	h.sinceLoad = append(slices.DeleteFunc(h.sinceLoad, samePlace), thrownAt{f, stmt.Stack})
	for _, cause := range append(slices.Clip(f.causes), f) {
		if cause.load {
			h.failedLoads = append(h.failedLoads, cause)
		}
	}
	return nil, f
}

func (h *scriptHost) run(stmt javascript.Statement) (*javascript.Result, error) {
	in := h.in
	bound := variables{}
	for i, d := range stmt.Binds {
		bound[strconv.Itoa(i+1)] = &variable{Datum: d}
	}
	f := &frame{source: &diag.Source{Name: dynamicSource, Text: stmt.Text}, scopes: []variables{bound}, guard: h.latest}
	// Text that does not parse is left for runText to report.
	if list, err := grammar.Parse(in.dialect(), f.source); err == nil {
		if len(list) != 1 {
			return nil, errStatementCount.New(strconv.Itoa(len(list))).WithHint("give each statement its own execute")
		}
		f.parsed = list
	}
	result, err := in.runText(h.ctx, f)
	if err != nil {
		return nil, err
	}
	queryID := in.s.QueryID
	given := &javascript.Result{QueryID: queryID}
	if result != nil && result.Rows != nil {
		given.Columns = result.Columns
		given.Rows, err = rows.Collect(result.Rows)
	}
	if err != nil {
		return nil, f.locate(new(*diag.From(err)))
	}
	if result != nil {
		given.Affected = result.Affected
	}
	return given, nil
}

// MayCatch implements javascript.Host.
func (h *scriptHost) MayCatch(err error) bool { return !causeOf(err).final }

// finish accounts for the loads that the call's errors have cost, and returns its failure, if any.
func (h *scriptHost) finish(err error) error {
	in := h.in
	var ending *failure
	if err != nil {
		ending = h.failureOf(err)
	}
	if len(h.sinceLoad) > 0 && (ending == nil || !in.stopsRun(ending)) && grammar.MayLoad(in.frame.source.Text) {
		outline := h.program.Outline()
		for _, thrown := range h.sinceLoad {
			passed := outline.PassedOver(thrown.stack, thrown.failure == ending, !h.hasLoaded)
			in.setbacks.skipLoads(thrown.failure, builtLoads(in.frame.source, passed))
		}
	}
	swallowed := slices.DeleteFunc(h.failedLoads, func(f *failure) bool { return f == ending })
	if ending == nil {
		in.countSwallowed(swallowed)
		return nil
	}
	ending.causes = append(slices.Clip(ending.causes), swallowed...)
	return ending
}

// failureOf keeps the failure of a statement that no catch took, under the call's wording of it.
func (h *scriptHost) failureOf(err error) *failure {
	f := h.in.failureOf(h.ctx, nil, err)
	if reworded, ok := errors.AsType[*diag.Error](err); ok && causeOf(reworded.Cause) == f {
		reworded.Cause, f.err = f.err.Cause, reworded
	}
	return f
}
