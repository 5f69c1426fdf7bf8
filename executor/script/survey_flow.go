package script

import (
	"context"

	"copyinto/grammar"
	"copyinto/planner/scope"
	"copyinto/planner/value/types"
)

// control takes every path through a statement that chooses what runs next.
func (v *Survey) control(ctx context.Context, stmt grammar.Statement) (handled bool, err error) {
	switch stmt := stmt.(type) {
	case *grammar.Block:
		return true, v.block(ctx, stmt)
	case *grammar.If:
		return true, v.branches(ctx, stmt)
	case *grammar.Loop:
		v.examine(ctx, stmt, stmt.While, true)
		err := v.perhaps(ctx, nil, stmt.Body)
		v.examine(ctx, stmt, stmt.Until, true)
		return true, err
	case *grammar.For:
		return true, v.forLoop(ctx, stmt)
	case *grammar.Try:
		if err := v.perhaps(ctx, nil, stmt.Body); err != nil {
			return true, err
		}
		return true, v.perhaps(ctx, nil, stmt.Catch)
	case *grammar.Return:
		v.examine(ctx, stmt, stmt.Value, false)
		v.diverted[v.in.frame] = true
	case *grammar.Label:
		v.forget(v.visible())
		v.diverted[v.in.frame] = true
	case *grammar.Jump, *grammar.Throw, *grammar.Raise:
		v.diverted[v.in.frame] = true
	case *grammar.Nothing:
	default:
		return false, nil
	}
	return true, nil
}

// examine works out a value or a condition that steers stmt. x may be nil.
func (v *Survey) examine(ctx context.Context, stmt grammar.Statement, x grammar.Expr, isCondition bool) scope.Datum {
	if x == nil {
		return scope.Datum{}
	}
	v.in.frame.statement = stmt
	certainty := max(v.certainty(x), Typed)
	d, err := v.evaluate(ctx, x, isCondition)
	if err != nil {
		v.observer.Refused(ctx, stmt, v.place(err), certainty)
	}
	return d
}

// perhaps surveys a body that may not run to its end, or at all. What it assigns is unknown afterwards.
func (v *Survey) perhaps(ctx context.Context, own variables, body grammar.Body) error {
	before := v.values()
	v.guards++
	err := v.in.scoped(ctx, own, body)
	v.guards--
	for held, old := range before {
		if held.Value != old {
			v.forget([]*variable{held})
		}
	}
	return err
}

func (v *Survey) branches(ctx context.Context, stmt *grammar.If) error {
	v.conditions++
	defer func() { v.conditions-- }()
	taken := false
	for _, branch := range stmt.Branches {
		condition := branch.Condition
		if stmt.Operand != nil {
			condition = &grammar.Binary{Op: "=", Left: stmt.Operand, Right: condition}
		}
		holds := v.examine(ctx, stmt, condition, true).Value
		excluded := taken || !holds.IsNull() && !holds.IsTrue()
		if err := v.branch(ctx, branch.Body, excluded); err != nil {
			return err
		}
		taken = taken || holds.IsTrue()
	}
	return v.branch(ctx, stmt.Else, taken)
}

// bodiesOf surveys what an IF or a loop governs, where its condition is not supported.
func (v *Survey) bodiesOf(ctx context.Context, stmt grammar.Statement) error {
	var bodies []grammar.Body
	switch stmt := stmt.(type) {
	case *grammar.If:
		for _, branch := range stmt.Branches {
			bodies = append(bodies, branch.Body)
		}
		bodies = append(bodies, stmt.Else)
	case *grammar.Loop:
		bodies = append(bodies, stmt.Body)
	}
	v.conditions++
	defer func() { v.conditions-- }()
	for _, body := range bodies {
		if err := v.branch(ctx, body, true); err != nil {
			return err
		}
	}
	return nil
}

// branch surveys an excluded body too, but for other values than those that exclude it.
func (v *Survey) branch(ctx context.Context, body grammar.Body, excluded bool) error {
	if !excluded {
		return v.perhaps(ctx, nil, body)
	}
	before := v.values()
	v.forget(v.visible())
	err := v.perhaps(ctx, nil, body)
	for held, old := range before {
		held.Value = old
	}
	return err
}

func (v *Survey) forLoop(ctx context.Context, stmt *grammar.For) error {
	counter := &variable{}
	if stmt.To != nil {
		counter.Type = types.Of(v.in.dialect()).Int
		v.examine(ctx, stmt, stmt.From, false)
		v.examine(ctx, stmt, stmt.To, false)
	} else if over, ok := stmt.From.(*grammar.Subquery); ok {
		if err := v.step(ctx, over.Query); err != nil {
			return err
		}
	}
	return v.perhaps(ctx, variables{key(stmt.Name.Text): counter}, stmt.Body)
}

func (v *Survey) block(ctx context.Context, block *grammar.Block) error {
	in, f := v.in, v.in.frame
	if !in.language().hasBatches && !f.scripting {
		defer in.enterScripting()()
	}
	defer in.openScope(nil)()
	v.declare(ctx, block, block.Declarations)
	if block.Handlers == nil {
		return in.body(ctx, block.Body)
	}
	if err := v.perhaps(ctx, nil, block.Body); err != nil {
		return err
	}
	for _, handler := range block.Handlers {
		if err := v.perhaps(ctx, nil, handler.Body); err != nil {
			return err
		}
	}
	return nil
}
