package script

import (
	"context"
	"errors"
	"slices"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/noeffect"
	"copyinto/planner/precheck"
)

// Certainty says how much a survey knows of the state in which a statement would run.
type Certainty uint8

const (
	// Certain statements run, and the value of each of their variables is known.
	Certain Certainty = iota
	// Typed statements may not run, or have a variable of which only the type is known.
	Typed
	// Opaque statements have a variable of no known type, or are run as text behind a condition
	// that may test their names.
	Opaque
)

// Observer hears what a survey finds.
type Observer interface {
	// Refused is given a statement's error. The statement is nil when the error is its whole source's.
	Refused(ctx context.Context, stmt grammar.Statement, err *diag.Error, certainty Certainty)
	// Unseen says that what cannot be known would run, such as a text that the source builds from data.
	Unseen(ctx context.Context, builder *diag.Source)
	// Entering says that the body of a routine that no script runs comes next.
	Entering(source *diag.Source)
}

// Survey goes through scripts as the interpreter would, but takes every branch once and goes on after an error.
// A variable holds NULL wherever its value would depend on data, or on the branch that was taken.
type Survey struct {
	// Unread holds the places of the statements whose text to run could not be worked out.
	Unread []string

	in       *Interpreter
	observer Observer
	// guards counts the branches, loops and TRY blocks around the statement, and conditions the branches alone.
	guards, conditions int
	// diverted holds the frames that a jump may have left, or re-entered.
	diverted map[*frame]bool
	// shields counts the running texts that are behind a condition, and the triggers whose tables are not known.
	shields int

	// bodies are those of the routines defined so far.
	bodies []body
	// surveyed holds the sources of the bodies that have been gone through, and calls counts the
	// calls of each procedure.
	surveyed map[string]bool
	calls    map[int64]int
}

// NewSurvey installs a survey in the session. runner must plan what it is given, and neither read nor write rows.
func NewSurvey(s *session.Session, runner Runner, observer Observer) *Survey {
	v := &Survey{in: New(s, runner), observer: observer, diverted: map[*frame]bool{}}
	v.surveyed, v.calls = map[string]bool{}, map[int64]int{}
	v.in.survey = v
	return v
}

// Read surveys the statements of a batch.
func (v *Survey) Read(ctx context.Context, source *diag.Source, statements []grammar.Statement) error {
	in := v.in
	*in.root = frame{source: source}
	in.frame, in.s.Scope.Source = in.root, source
	clear(v.diverted)
	if err := in.options.checkQuotes(source); err != nil {
		v.report(ctx, nil, err)
		return nil
	}
	outline := precheck.NewOutline(precheck.Context{Dialect: in.dialect()}, source)
	for _, stmt := range statements {
		outline.Add(stmt)
	}
	v.hoist(ctx, outline.Declarations)
	if err := in.body(ctx, grammar.Body{Statements: statements}); err != nil {
		return err
	}
	return in.tables.dropAll(in.frame)
}

// Guarded reports whether the statement in hand may not run, or may have its error caught.
func (v *Survey) Guarded() bool {
	return v.guards > 0 || v.diverted[v.in.frame] || v.in.isOn("NOEXEC")
}

// hoist declares each variable that it can, and leaves the others without a type.
func (v *Survey) hoist(ctx context.Context, declarations []*grammar.Declaration) {
	for _, d := range declarations {
		if err := v.in.hoist(ctx, []*grammar.Declaration{d}); err != nil {
			v.report(ctx, nil, diag.From(err).At(d.Span()))
			v.in.frame.add(d.Name.Text, &variable{})
		}
	}
}

// step returns an error only when the survey is to end.
func (v *Survey) step(ctx context.Context, stmt grammar.Statement) error {
	if f := v.in.frame; f.object != 0 && f.statement == nil {
		v.surveyed[f.source.Text] = true
	}
	certainty := v.certainty(stmt)
	result, err := v.in.execute(ctx, stmt)
	if err == nil {
		err = discard(result)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil && !errors.Is(err, errNoResult) {
		v.in.frame.statement = stmt
		v.observer.Refused(ctx, stmt, v.place(err), certainty)
		v.forget(v.targetsOf(stmt))
	}
	return nil
}

// report passes on the error of a part of a statement, or with nil of a declaration or a whole source.
func (v *Survey) report(ctx context.Context, stmt grammar.Statement, err error) {
	v.observer.Refused(ctx, stmt, v.place(err), Typed)
}

// place copies an error, and says where it arose.
func (v *Survey) place(err error) *diag.Error {
	copied := *diag.From(err)
	if f, ok := errors.AsType[*failure](err); !ok || f.frame == nil {
		copied.Notes = slices.Concat(copied.Notes, v.Origin())
	}
	return v.in.frame.locate(&copied)
}

// Origin says which statement runs the text in hand, when that text is in no file.
func (v *Survey) Origin() []string {
	if v.in.frame.caller == nil {
		return nil
	}
	return v.in.frame.origin()
}

// InScript gives an error's own place or, where that is in a built text, the place of the statement that runs the text.
func (v *Survey) InScript(err *diag.Error) (*diag.Source, diag.Span) {
	return v.in.InScript(err.Source, err.Span)
}

// execute stands in for the interpreter's.
func (v *Survey) execute(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	if handled, err := v.control(ctx, stmt); handled {
		return nil, err
	}
	v.noteBody(stmt)
	if err := v.in.resolveNames(stmt); err != nil {
		return nil, err
	}
	switch stmt := stmt.(type) {
	case *grammar.CursorAction:
		return nil, nil
	case *grammar.ExecuteTask:
		v.observer.Unseen(ctx, nil)
		return nil, nil
	case *grammar.Transaction:
		if stmt.Verb == "ROLLBACK" && !v.Guarded() {
			v.observer.Unseen(ctx, nil)
		}
		return nil, nil
	case *grammar.Declare:
		v.declare(ctx, stmt, stmt.Declarations)
		if err := noeffect.Check(v.in.dialect(), stmt); err != nil {
			return nil, err
		}
		return nil, nil
	case *grammar.Unsupported:
		if err := v.bodiesOf(ctx, stmt.Original()); err != nil {
			return nil, err
		}
		v.in.frame.statement = stmt
	case *grammar.Fetch, *grammar.RaiseError, *grammar.WaitFor:
		v.forget(v.targetsOf(stmt))
		return nil, v.onlyUnsupported(ctx, stmt)
	case *grammar.Exec, *grammar.CallProcedure, *grammar.ExecText, *grammar.ExecuteFile:
		return nil, v.call(ctx, stmt)
	case *grammar.Insert:
		if stmt.Exec != nil {
			return nil, v.step(ctx, stmt.Exec)
		}
	case *grammar.Query:
		if targets := v.targetsOf(stmt); targets != nil {
			defer v.forget(targets)
		}
	}
	return v.in.simple(ctx, stmt)
}

// onlyUnsupported runs a statement for the forms of it that are refused, and does not wait for it.
func (v *Survey) onlyUnsupported(ctx context.Context, stmt grammar.Statement) error {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := v.in.simple(ended, stmt); diag.NotSupported.Is(err) {
		return err
	}
	return nil
}

// declare goes on after a declaration that fails, so that the uses of its name are not called errors.
func (v *Survey) declare(ctx context.Context, stmt grammar.Statement, declarations []*grammar.Declaration) {
	in := v.in
	for _, d := range declarations {
		if d.Cursor != nil {
			_ = v.step(ctx, d.Cursor) // an ended context stops the next statement
			in.frame.add(d.Name.Text, &variable{})
			continue
		}
		certainty := v.certainty(d)
		err := in.declareAll(ctx, []*grammar.Declaration{d})
		if err == nil {
			continue
		}
		v.observer.Refused(ctx, stmt, v.place(diag.From(err).At(d.Span())), certainty)
		if in.frame.find(d.Name.Text) == nil {
			in.frame.add(d.Name.Text, &variable{})
		}
	}
}
