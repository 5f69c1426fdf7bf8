package script

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/precheck"
	"copyinto/planner/scope"
	"copyinto/planner/value"
)

// call is Snowflake's CALL.
func (in *Interpreter) call(ctx context.Context, stmt *grammar.CallProcedure) (*session.Result, error) {
	object, err := in.routines.object(catalog.Procedure, stmt.Procedure)
	if err == nil && object == nil {
		err = in.checkBuiltIn(stmt)
	}
	if err != nil {
		return nil, err
	}
	args := make([]argument, len(stmt.Args))
	for i, arg := range stmt.Args {
		if args[i], err = in.argument(ctx, arg.Value); err != nil {
			return nil, err
		}
		if arg.Name != nil {
			args[i].name = arg.Name.Text
		}
	}
	result, err := in.logged(ctx, stmt, func() (*session.Result, error) {
		if object == nil {
			return in.callBuiltIn(ctx, stmt, args)
		}
		result, _, err := in.invoke(ctx, object, args)
		return result, err
	})
	if err != nil || stmt.Into == nil {
		return result, err
	}
	target, err := in.variables.named(stmt.Into.Text, stmt.Into)
	if err != nil {
		return nil, err
	}
	set, err := collect(result)
	if err != nil {
		return nil, err
	}
	return nil, in.variables.setFromRow([]*variable{target}, set)
}

// exec is T-SQL's EXEC of a procedure.
func (in *Interpreter) exec(ctx context.Context, stmt *grammar.Exec) (*session.Result, error) {
	if stmt.Procedure.Variable != nil {
		if err := in.resolveName(stmt.Procedure, in); err != nil {
			return nil, err
		}
	}
	object, err := in.routines.object(catalog.Procedure, stmt.Procedure)
	if err != nil {
		return nil, err
	}
	name := strings.ToLower(stmt.Procedure.Last().Text)
	switch {
	case object != nil, slices.Contains(ownProcedures, name):
	case name == "xp_cmdshell":
		refusal := errShellEscape.New(name).WithHint("to list a folder, use EXEC xp_dirtree @path, 1, 1")
		return nil, &failure{err: refusal, final: true}
	case in.routines.isBuiltIn(stmt.Procedure):
		return in.handOn(ctx, stmt)
	case in.namesFunction(stmt.Procedure):
		return nil, diag.NotSupported.New("EXEC of a function").At(stmt.Procedure.Span()).
			WithHint("write SET @result = " + stmt.Procedure.String() + "(...)")
	default:
		return nil, in.routines.noProcedure(stmt.Procedure)
	}
	args, err := in.execArguments(ctx, stmt.Args)
	if err != nil {
		return nil, err
	}
	var result *session.Result
	var status *scope.Datum
	switch before := in.transaction.depth(); {
	case object == nil && name == "sp_getapplock":
		var code session.LockStatus
		code, err = in.getLock(ctx, stmt)
		status = new(in.values.integer(int64(code)))
	case object == nil:
		result, err = in.ownProcedure(ctx, name, stmt, args)
	default:
		if result, status, err = in.invoke(ctx, object, args); err == nil {
			err = in.transaction.checkBalance(before)
		}
	}
	if err != nil || stmt.Status == nil {
		return result, err
	}
	if status == nil || status.Value == value.Null {
		status = new(in.values.integer(0))
	}
	target, err := in.variables.named(stmt.Status.Name, stmt.Status)
	if err != nil {
		return nil, err
	}
	return result, in.variables.set(target, *status)
}

func (in *Interpreter) namesFunction(name *grammar.Name) bool {
	f, _ := in.routines.object(catalog.Function, name)
	return f != nil
}

// ownProcedures are the system procedures that run SQL or set variables, or that feed those that do.
var ownProcedures = []string{
	"sp_executesql", "sp_msforeachtable", "sp_settriggerorder", "sp_set_session_context", "sp_getapplock",
	"sp_releaseapplock", "sp_describe_first_result_set", "sp_describe_undeclared_parameters", "xp_fileexist",
	"xp_dirtree",
}

func (in *Interpreter) ownProcedure(
	ctx context.Context, name string, stmt *grammar.Exec, args []argument,
) (*session.Result, error) {
	switch name {
	case "sp_executesql":
		if len(args) > 0 && args[0].value.Value.IsNull() {
			in.setbacks.ranNothing(stmt, stmt.Args[0].Value)
		}
		return nil, in.executeSQL(ctx, args)
	case "sp_msforeachtable":
		return nil, in.forEachTable(ctx, args)
	case "sp_settriggerorder":
		texts, err := run.TextArguments(in.s, stmt, 0, "@triggername", "@order", "@stmttype")
		if err != nil {
			return nil, err
		}
		return nil, in.s.DB.Locked(func() error { return in.triggers.setOrder(texts[0], texts[1], texts[2]) })
	case "sp_set_session_context":
		return nil, in.setSessionContext(stmt)
	case "sp_releaseapplock":
		return nil, in.releaseLock(stmt)
	case "sp_describe_first_result_set":
		return in.describeFirstResult(ctx, stmt)
	case "sp_describe_undeclared_parameters":
		return in.describeParameters(ctx, stmt)
	case "xp_fileexist":
		return nil, in.fileExists(ctx, args)
	}
	return in.dirTree(ctx, args)
}

// invoke runs a procedure. Its result is what a Snowflake procedure returns, and status what a T-SQL one does.
func (in *Interpreter) invoke(
	ctx context.Context, object *catalog.Object, args []argument,
) (result *session.Result, status *scope.Datum, err error) {
	r, err := in.routines.overloadFor(object, args)
	if err != nil {
		return nil, nil, err
	}
	if err := r.refusal(); err != nil {
		return nil, nil, err
	}
	procedure := r.statement.(*grammar.CreateProcedure)
	matched, err := match(object.Name.Object, procedure.Parameters, args)
	if err != nil {
		return nil, nil, err
	}
	// In a survey, NULL also stands for a value that is not known.
	mindsNulls := in.survey == nil
	if procedure.Strict && mindsNulls && slices.ContainsFunc(args, isNullArgument) {
		result, err = in.values.resultOf(object.Name.Object, nil, procedure.Returns)
		return result, nil, err
	}
	f := &frame{
		source: r.bodySource, procedure: procedure.Name.String(), object: object.ID,
		home: homeOf(object, procedure), scripting: !languages[object.Dialect].hasBatches,
	}
	err = in.withParameters(ctx, f, procedure.Parameters, matched, func() error {
		returned, err := in.runRoutine(ctx, r)
		in.consulted = nil
		if returned != nil {
			in.consulted = returned.carries
		}
		switch {
		case returned != nil && returned.table != nil && procedure.Columns != nil:
			result, err = in.values.declaredTable(returned.table, procedure.Columns)
		case err == nil && procedure.NotNull && mindsNulls && returnsNull(returned):
			err = errNullReturned.New()
		case err == nil && f.scripting:
			result, err = in.values.resultOf(object.Name.Object, returned, procedure.Returns)
		case returned != nil:
			status = returned.value
		}
		return err
	})
	return result, status, err
}

var errNullReturned = &diag.Kind{
	Snowflake: diag.Snowflake{Code: 100072, State: "22000", Text: "NULL result in a non-nullable column"},
}

func isNullArgument(arg argument) bool { return arg.value.Value.IsNull() && !arg.useDefault }

func returnsNull(returned *jump) bool {
	return returned == nil || returned.table == nil && (returned.value == nil || returned.value.Value.IsNull())
}

// refusal is the error of calling a procedure that cannot run here, or nil.
func (r *routine) refusal() *diag.Error {
	procedure := r.statement.(*grammar.CreateProcedure)
	if precheck.InSQL(procedure) && r.body.Statements != nil || r.inJavaScript() != nil {
		return nil
	}
	return diag.NotSupported.New("calling a procedure in LANGUAGE " + procedure.Language)
}

func (in *Interpreter) runRoutine(ctx context.Context, r *routine) (*jump, error) {
	in.frame.isStarred = r.isStarred
	if r.inJavaScript() != nil {
		return in.runJavaScript(ctx, r)
	}
	if err := in.hoist(ctx, r.declarations); err != nil {
		return nil, in.failureOf(ctx, nil, err)
	}
	return in.finish(ctx, in.body(ctx, r.body))
}
