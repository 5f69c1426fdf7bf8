package script

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/precheck"
)

// failure is an error on its way up to a handler or to the user.
type failure struct {
	err   *diag.Error
	frame *frame
	// start is where the statement or the expression that failed begins in the frame's source.
	start int
	reach diag.Reach
	// final failures are ours and not the server's, so no handler may hide them.
	final bool
	// load is set when a load failed.
	load bool
	// raised is set when the script asked for the error.
	raised bool
	// exception is the Snowflake exception that was raised, and inExpression marks an EXPRESSION_ERROR.
	exception    *variable
	inExpression bool
	// causes are the failures that were being handled when this one arose.
	causes []*failure
	// reported is set once the user has seen it, or it has been counted for the summary.
	reported bool
	// interrupted is set when a signal caused it.
	interrupted bool
	// setback is nil until it has cost a load.
	setback *session.Setback
}

func (f *failure) Error() string { return f.err.Error() }
func (f *failure) Unwrap() error { return f.err }

// locate fills in where an error arose.
func (f *frame) locate(err *diag.Error) *diag.Error {
	if err.Source == nil {
		err.Source = f.source
		if f.statement != nil {
			err = err.At(f.statement.Span())
		}
	}
	if err.Procedure == "" && err.Source == f.source {
		err.Procedure = f.procedure
	}
	for _, other := range slices.Concat(err.Before, err.After) {
		if other.Source == nil {
			other.At(err.Span).Source = err.Source
		}
		if other.Procedure == "" {
			other.Procedure = err.Procedure
		}
	}
	return err
}

// failureOf makes a statement's error a failure, and applies what it does to the transaction. The statement may be nil.
func (in *Interpreter) failureOf(ctx context.Context, stmt grammar.Statement, err error) *failure {
	f, known := errors.AsType[*failure](err)
	if known && f.frame != nil {
		return f
	}
	if !known {
		copied := *diag.From(err) // a cached plan may raise one error value again
		f = &failure{err: &copied}
	}
	in.frame.statement = stmt
	wording := in.frame.locate(f.err).In(in.dialect())
	f.frame, f.reach, f.causes = in.frame, wording.Reach, slices.Clone(in.handling)
	f.start = f.err.Span.Start
	if stmt != nil && !f.inExpression {
		f.start = stmt.Span().Start
	}
	f.load = f.load || stmt != nil && precheck.IsLoad(stmt)
	f.interrupted = ctx.Err() != nil
	f.final = f.final || f.interrupted || diag.IsOurGap(f.err) || files.NotAllowed.Is(f.err)
	if diag.IsOurGap(f.err) {
		in.noteRefusal(stmt, f.start)
	}
	if in.frame.caller != nil && in.frame.procedure == "" {
		f.err.Notes = append(slices.Clip(f.err.Notes), in.frame.origin()...)
	}
	in.transaction.noteLoss(f)
	if stmt != nil {
		in.transaction.noteRemains(f)
	}
	if in.language().errorsHaveReach && !f.interrupted {
		in.lastError, in.lastFailure = errorNumber(wording), f
		in.transaction.noteFailure(f)
	}
	return f
}

// noteRefusal tells the scope of a definition that is not supported. With no statement, the source did not compile.
func (in *Interpreter) noteRefusal(stmt grammar.Statement, start int) {
	text := in.frame.source.Text
	in.s.Scope.Refuse(text[min(start, len(text)):])
	if stmt == nil {
		in.s.Scope.Refuse(text)
	}
}

const uncaught = "Uncaught exception of type "

// leaveBlock gives Snowflake's preface to an error that no handler of its block or procedure caught.
func (f *failure) leaveBlock() {
	kind := *f.err.Kind
	if text := kind.Snowflake.Text; text == "" || strings.HasPrefix(text, uncaught) {
		return
	}
	class := "STATEMENT_ERROR"
	if f.inExpression {
		class = "EXPRESSION_ERROR"
	}
	at := f.frame.source.Position(f.start)
	kind.Snowflake.Text = fmt.Sprintf("%s'%s' on line %d at position %d : %s", uncaught, class, at.Line, at.Column-1,
		kind.Snowflake.Text)
	f.err.Kind = &kind
}

// origin says which statement ran the frame's text, when that text is in no file.
func (f *frame) origin() []string {
	if f.source.Name != dynamicSource || f.caller.statement == nil {
		return nil
	}
	source := f.caller.source
	line := source.ScriptPosition(f.caller.statement.Span().Start).Line
	return []string{"run from " + source.Name + ":" + strconv.Itoa(line)}
}

// userErrorNumber stands in for a number that the vendor's documents do not give.
const userErrorNumber = 50000

func errorNumber(w diag.Wording) int {
	if w.Code == 0 {
		return userErrorNumber
	}
	return w.Code
}

func (in *Interpreter) show(f *failure) {
	in.showCauses(f)
	f.markReported()
	in.s.Tally.Errors++
	in.s.Out.Failure(f.err)
}

// showCauses shows what a failing handler was handling, which would otherwise be lost.
func (in *Interpreter) showCauses(f *failure) {
	for _, cause := range f.causes {
		if !cause.reported && cause.err != f.err && (cause.load || !f.raised) {
			cause.markReported()
			in.s.Out.Failure(cause.err)
		}
	}
}
