package script

import (
	"context"
	"errors"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/scope"
	"copyinto/planner/types"
	"copyinto/planner/value"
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

var jumpVerbs = map[string]jumpVerb{"BREAK": breaking, "EXIT": breaking, "CONTINUE": continuing, "ITERATE": continuing, "GOTO": goingTo}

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
				in.passOver(j.cause, body.Statements[i+1:max(i+1, target)]...)
				i, err = target, nil
			}
		}
		if f, ok := errors.AsType[*failure](err); ok && in.frame.resume != nil {
			err = in.frame.resume(f)
		}
		if err != nil {
			in.passOver(causeOf(err), body.Statements[i+1:]...)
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

func (in *Interpreter) openScope(own variables) (closeScope func()) {
	f := in.frame
	if in.language().hoistsVariables {
		return func() {}
	}
	f.scopes = append(f.scopes, own)
	return func() { f.scopes = f.scopes[:len(f.scopes)-1] }
}

func (in *Interpreter) branch(ctx context.Context, stmt *grammar.If) error {
	for _, branch := range stmt.Branches {
		condition := branch.Condition
		if stmt.Operand != nil {
			condition = &grammar.Binary{Op: "=", Left: stmt.Operand, Right: condition}
		}
		holds, err := in.test(ctx, condition)
		if err != nil {
			return err
		}
		if holds {
			return in.take(ctx, stmt, branch.Body)
		}
	}
	return in.take(ctx, stmt, stmt.Else)
}

// take runs the branch that was chosen. Where an error chose one with no load, it has cost those of the others.
func (in *Interpreter) take(ctx context.Context, stmt *grammar.If, chosen grammar.Body) error {
	cause, outer := in.consulted, in.frame.guard
	if cause != nil {
		if len(in.loadsIn(chosen.Statements...)) == 0 {
			in.passOver(cause, stmt)
		}
		in.frame.guard = cause
		defer func() { in.frame.guard = outer }()
	}
	return in.scoped(ctx, nil, chosen)
}

// round is one turn of a loop.
type round struct {
	body  grammar.Body
	label *grammar.Ident
	own   variables
	// isLast is set when the loop is known to have no turn after it.
	isLast bool
}

// isFor reports whether the jump is a BREAK or a CONTINUE of the loop with this label, which may be nil.
func (j *jump) isFor(label *grammar.Ident) bool {
	return j.verb <= continuing && (j.label == "" || label != nil && strings.EqualFold(label.Text, j.label))
}

// turn runs a loop's body once, and reports whether the loop goes on.
func (in *Interpreter) turn(ctx context.Context, r round) (bool, error) {
	err := in.scoped(ctx, r.own, r.body)
	j, jumped := errors.AsType[*jump](err)
	isOurs := jumped && j.isFor(r.label)
	if err == nil || isOurs && j.verb == continuing {
		return true, nil
	}
	if !r.isLast {
		in.passOver(causeOf(err), r.body.Statements...)
	}
	if isOurs {
		return false, nil
	}
	return false, err
}

func (in *Interpreter) loop(ctx context.Context, stmt *grammar.Loop) error {
	for {
		if stmt.While != nil {
			if holds, err := in.test(ctx, stmt.While); !holds {
				return err
			}
		}
		if more, err := in.turn(ctx, round{body: stmt.Body, label: stmt.Label}); !more {
			return err
		}
		if stmt.Until != nil {
			if holds, err := in.test(ctx, stmt.Until); holds || err != nil {
				return err
			}
		}
	}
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
		more, err := in.turn(ctx, round{stmt.Body, stmt.Label, variables{key(stmt.Name.Text): counter}, n == last})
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
	for n, row := range set.data {
		record := variables{}
		for i, column := range set.columns {
			record[key(stmt.Name.Text+"."+column.Name)] = &variable{Datum: scope.Datum{Type: column.Type, Value: row[i]}}
		}
		more, err := in.turn(ctx, round{stmt.Body, stmt.Label, record, n == len(set.data)-1})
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
		return in.resultOf("anonymous block", returned, nil)
	})
}

func (in *Interpreter) runBlock(ctx context.Context, block *grammar.Block) (*jump, error) {
	f := in.frame
	f.scripting = true
	defer func() { f.scripting = false }()
	return in.finish(ctx, in.block(ctx, block))
}
