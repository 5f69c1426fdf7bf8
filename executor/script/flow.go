package script

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

type jumpVerb uint8

const (
	breaking jumpVerb = iota
	continuing
	goingTo
	returning
)

// jump travels up from a statement, as an error does, to the loop, label or frame that it is for.
type jump struct {
	verb  jumpVerb
	label string
	from  grammar.Statement
	// cause is the error that the script jumps because of, if any.
	cause *failure
	// carries is the error that RETURN's value tells of, if any.
	carries *failure
	// value or table is what RETURN gives, if anything.
	value *scope.Datum
	table *resultSet
}

func (*jump) Error() string { return "a jump left its frame" }

var jumpVerbs = map[string]jumpVerb{
	"BREAK": breaking, "EXIT": breaking, "CONTINUE": continuing, "ITERATE": continuing, "GOTO": goingTo,
}

func (in *Interpreter) jumpOf(stmt *grammar.Jump) *jump {
	j := &jump{verb: jumpVerbs[stmt.Verb], from: stmt, cause: in.blame()}
	if stmt.Label != nil {
		j.label = stmt.Label.Text
	}
	return j
}

func (in *Interpreter) body(ctx context.Context, body grammar.Body) error {
	for i := 0; i < len(body.Statements); i++ {
		err := in.step(ctx, body.Statements[i])
		if j, ok := errors.AsType[*jump](err); ok && j.verb == goingTo {
			if target := findLabel(body, j.label); target >= 0 {
				in.jumpOver(j.cause, body.Statements[i+1:max(i+1, target)]...)
				i, err = target, nil
			}
		}
		if f, ok := errors.AsType[*failure](err); ok && in.frame.resume != nil {
			err = in.frame.resume(f)
		}
		if err != nil {
			in.jumpOver(causeOf(err), body.Statements[i+1:]...)
			return err
		}
	}
	return nil
}

func findLabel(body grammar.Body, name string) int {
	return slices.IndexFunc(body.Statements, func(stmt grammar.Statement) bool {
		label, ok := stmt.(*grammar.Label)
		return ok && strings.EqualFold(label.Name.Text, name)
	})
}

// scoped runs a body whose Snowflake variables end with it.
func (in *Interpreter) scoped(ctx context.Context, own variables, body grammar.Body) error {
	defer in.openScope(own)()
	return in.body(ctx, body)
}

func (in *Interpreter) branch(ctx context.Context, stmt *grammar.If) error {
	var cause *failure
	for _, branch := range stmt.Branches {
		condition := branch.Condition
		if stmt.Operand != nil {
			condition = &grammar.Binary{Op: "=", Left: stmt.Operand, Right: condition}
		}
		holds, reasons, err := in.decide(ctx, condition)
		if err != nil {
			return err
		}
		cause = cmp.Or(cause, reasons.blame())
		if holds {
			return in.take(ctx, stmt, branch.Body, cause)
		}
	}
	return in.take(ctx, stmt, stmt.Else, cause)
}

// take runs the branch that was chosen. Where an error chose one with no load, it has cost those of the others.
func (in *Interpreter) take(ctx context.Context, stmt *grammar.If, chosen grammar.Body, cause *failure) error {
	if cause != nil {
		if len(in.setbacks.loadsIn(chosen.Statements...)) == 0 {
			in.passOver(cause, stmt)
		}
		defer in.enterGuard(cause)()
	}
	return in.scoped(ctx, nil, chosen)
}

// isFor reports whether the jump is a BREAK or a CONTINUE of the loop with this label, which may be nil.
func (j *jump) isFor(label *grammar.Ident) bool {
	return j.verb <= continuing && (j.label == "" || label != nil && strings.EqualFold(label.Text, j.label))
}

// ending is how a loop's turn ended.
type ending struct {
	// goesOn is set when the loop does.
	goesOn bool
	// cause is the error that the loop was left because of, if any.
	cause *failure
	// err is the jump or the failure that goes further than the loop.
	err error
}

// turn runs a loop's body once.
func (in *Interpreter) turn(ctx context.Context, own variables, body grammar.Body, label *grammar.Ident) ending {
	err := in.scoped(ctx, own, body)
	j, jumped := errors.AsType[*jump](err)
	switch {
	case !jumped || !j.isFor(label):
		return ending{goesOn: err == nil, cause: causeOf(err), err: err}
	case j.verb == continuing:
		return ending{goesOn: true}
	}
	return ending{cause: j.cause}
}

func (in *Interpreter) loop(ctx context.Context, stmt *grammar.Loop) error {
	for first := true; ; first = false {
		if more, err := in.goesOn(ctx, stmt, stmt.While, true, first); !more {
			return err
		}
		end := in.turn(ctx, nil, stmt.Body, stmt.Label)
		if end.cause != nil && !in.stopsRun(end.cause) && !in.wouldEnd(ctx, stmt) {
			in.passOver(end.cause, stmt)
		}
		if !end.goesOn {
			return end.err
		}
		if more, err := in.goesOn(ctx, stmt, stmt.Until, false, false); !more {
			return err
		}
	}
}

// goesOn reports whether a loop's condition, which may be nil, has the value that gives it a turn. An error that ends
// the loop costs its loads if it has had no turn, or if another operand asked for one. A counter that a handler
// advances also carries an error, and is no sign of work left over.
func (in *Interpreter) goesOn(
	ctx context.Context, stmt *grammar.Loop, condition grammar.Expr, needed, first bool,
) (bool, error) {
	if condition == nil {
		return true, nil
	}
	holds, reasons, err := in.decide(ctx, condition)
	if err != nil {
		return false, err
	}
	if holds != needed && (first || reasons.opposed) {
		in.passOver(reasons.blame(), stmt)
	}
	return holds == needed, nil
}

// forTurn is turn for a loop that knows whether it has another to come.
func (in *Interpreter) forTurn(ctx context.Context, stmt *grammar.For, own variables, isLast bool) (bool, error) {
	end := in.turn(ctx, own, stmt.Body, stmt.Label)
	if !isLast {
		in.passOver(end.cause, stmt.Body.Statements...)
	}
	return end.goesOn, end.err
}

func (in *Interpreter) forLoop(ctx context.Context, stmt *grammar.For) error {
	if stmt.To == nil {
		return in.forEachRow(ctx, stmt)
	}
	first, err := in.evalInt(ctx, stmt.From)
	if err != nil {
		return err
	}
	last, err := in.evalInt(ctx, stmt.To)
	if err != nil {
		return err
	}
	for n := first; n <= last; n++ {
		counter := &variable{Datum: scope.Datum{Type: types.Of(in.dialect()).Int, Value: value.OfInt(n)}}
		if stmt.Reverse {
			counter.Value = value.OfInt(last - (n - first))
		}
		more, err := in.forTurn(ctx, stmt, variables{key(stmt.Name.Text): counter}, n == last)
		if !more {
			return err
		}
	}
	return nil
}

func (in *Interpreter) forEachRow(ctx context.Context, stmt *grammar.For) error {
	set, err := in.rowsOf(ctx, stmt.From)
	if err != nil {
		return err
	}
	for n := range set.count() {
		row, err := set.row(n)
		if err != nil {
			return err
		}
		record := variables{}
		for i, column := range set.columns {
			record[key(stmt.Name.Text+"."+column.Name)] = &variable{
				Datum: scope.Datum{Type: column.Type, Value: row[i]},
			}
		}
		more, err := in.forTurn(ctx, stmt, record, n == set.count()-1)
		if !more {
			return err
		}
	}
	return nil
}

// leave is RETURN.
func (in *Interpreter) leave(ctx context.Context, stmt *grammar.Return) error {
	j := &jump{verb: returning, from: stmt, cause: in.blame()}
	switch {
	case stmt.Table != nil:
		var err error
		if j.table, err = in.namedRows(ctx, stmt.Table.Ident); err != nil {
			return err
		}
	case stmt.Value != nil:
		d, err := in.eval(ctx, stmt.Value)
		if err != nil {
			return err
		}
		j.value, j.carries = &d, in.blame()
	}
	return j
}

// anonymousBlock runs a Snowflake block that is not inside another, and gives what it returns as a result.
func (in *Interpreter) anonymousBlock(ctx context.Context, block *grammar.Block) (*session.Result, error) {
	return in.logged(ctx, block, func() (*session.Result, error) {
		returned, err := in.runBlock(ctx, block)
		if err != nil {
			return nil, err
		}
		return in.values.resultOf("anonymous block", returned, nil)
	})
}

func (in *Interpreter) runBlock(ctx context.Context, block *grammar.Block) (*jump, error) {
	defer in.enterScripting()()
	return in.finish(ctx, in.block(ctx, block))
}
