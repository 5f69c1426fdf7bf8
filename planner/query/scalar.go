package query

import (
	"sync"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/scope"
	"copyinto/planner/value"
)

// Names resolves a *grammar.ColumnRef or a *grammar.FieldRef, and returns nil for one that it
// does not know. It is also offered each *grammar.Path, which it may resolve as a whole.
type Names func(grammar.Expr) (expr.Expr, error)

// Alone is the block of an expression that has no tables and no subqueries.
func Alone(sc *scope.Scope) *Block { return new(planner).block(sc) }

// Scalar binds an expression that has no subqueries. names may be nil.
func Scalar(sc *scope.Scope, e grammar.Expr, names Names) (expr.Expr, error) {
	b := new(planner).block(sc)
	b.resolve = names
	return b.Value(e)
}

// Condition is Scalar for a test, such as a CHECK constraint's.
func Condition(sc *scope.Scope, e grammar.Expr, names Names) (expr.Expr, error) {
	b := new(planner).block(sc)
	b.resolve = names
	return b.Test(e)
}

// Constant evaluates an expression that has no columns and no subqueries.
func Constant(sc *scope.Scope, e grammar.Expr) (scope.Datum, error) {
	return typer{namer: namer{sc}}.constant(e)
}

// Type resolves a type as it is written in a column's or a variable's declaration.
func Type(sc *scope.Scope, t *grammar.Type) (value.Type, error) {
	resolved, err := sc.ResolveType(t, "")
	return resolved, At(err, t)
}

// Stored binds the text of one of a table's computed columns or CHECK constraints, in the
// table's dialect. Its slots are the table's columns, but a computed one is replaced by its definition.
func Stored(sc *scope.Scope, t *catalog.Table, sql string) (expr.Expr, error) {
	return stored(within(sc, t.Dialect, t.Name), t, sql, 0)
}

// Check is Stored for a CHECK that is to judge rows as they are written. The server would see them in the table.
func Check(sc *scope.Scope, t *catalog.Table, c *catalog.Constraint) (expr.Expr, error) {
	condition, err := Stored(sc, t, c.Condition)
	if err == nil && expr.Reads(condition)[t.ID] {
		return nil, diag.NotSupported.New("the CHECK " + c.Name + ", whose function reads the table that it guards,")
	}
	return condition, err
}

// NewDefault binds a column's default as it is written, and gives the functions that the column must keep.
func NewDefault(sc *scope.Scope, e grammar.Expr) (bound expr.Expr, calls []catalog.FrozenFunction, err error) {
	b := new(planner).block(sc)
	bound, err = b.Value(e)
	for _, f := range b.inlined {
		calls = append(calls, catalog.FrozenFunction{Name: f.Name, SQL: f.SQL, Routine: f.Routine})
	}
	return bound, calls, err
}

// Default binds the stored default of a table's column.
func Default(sc *scope.Scope, t *catalog.Table, c *catalog.Column) (expr.Expr, error) {
	e, err := parseStored(t.Dialect, c.Default)
	if err != nil {
		return nil, elsewhere(err)
	}
	b := new(planner).block(within(sc, t.Dialect, t.Name))
	for _, f := range c.DefaultCalls {
		b.frozen = append(b.frozen, &catalog.Object{Name: f.Name, Dialect: t.Dialect, SQL: f.SQL, Routine: f.Routine})
	}
	bound, err := b.Value(e)
	return bound, elsewhere(err)
}

// parsedStored spares each one-row INSERT the parsing of its table's defaults. Binding never changes a tree.
var parsedStored dialect.Table[sync.Map]

func parseStored(d dialect.Dialect, sql string) (grammar.Expr, error) {
	if known, ok := parsedStored[d].Load(sql); ok {
		return known.(grammar.Expr), nil
	}
	e, err := grammar.ParseExpr(d, sql)
	if err == nil {
		parsedStored[d].Store(sql, e)
	}
	return e, err
}

// deepestComputed bounds a chain of computed columns that name one another.
const deepestComputed = 32

func stored(sc *scope.Scope, t *catalog.Table, sql string, depth int) (expr.Expr, error) {
	if depth > deepestComputed {
		return nil, diag.OverLimit.New("the nesting of computed columns in "+t.Name.Object, "32")
	}
	e, err := parseStored(t.Dialect, sql)
	if err != nil {
		return nil, elsewhere(err)
	}
	bound, err := Scalar(sc, e, func(e grammar.Expr) (expr.Expr, error) {
		ref, ok := e.(*grammar.ColumnRef)
		if !ok {
			return nil, nil
		}
		name := ref.Name.Last()
		switch i := t.Column(t.Dialect, sc.Fold(name.Text, name.Quoted)); {
		case i < 0:
			return nil, nil
		case t.Columns[i].Computed != "":
			return computed(sc, t, &t.Columns[i], depth+1)
		default:
			return &expr.Slot{T: t.Columns[i].Type, Index: i}, nil
		}
	})
	return bound, elsewhere(err)
}

func computed(sc *scope.Scope, t *catalog.Table, c *catalog.Column, depth int) (expr.Expr, error) {
	e, err := stored(sc, t, c.Computed, depth)
	if err != nil {
		return nil, err
	}
	return implicit(sc, e, c.Type)
}

// Expression binds a value, or with test a condition, that may have subqueries. When it
// has none the plan is nil, and the expression is for expr.Eval. Otherwise the plan gives its one value.
func Expression(
	sc *scope.Scope, relations Relations, e grammar.Expr, test bool,
) (bound expr.Expr, p *Plan, err error) {
	p, err = WithScans(relations, func(relations Relations) (p *Plan, err error) {
		bound, p, err = expression(sc, relations, e, test)
		return p, err
	})
	return bound, p, err
}

func expression(sc *scope.Scope, relations Relations, e grammar.Expr, test bool) (expr.Expr, *Plan, error) {
	b := newBlock(sc, relations)
	bind := b.Value
	if test {
		bind = b.Test
	}
	bound, err := bind(e)
	if err != nil || !has[*subquery](bound) && !b.AdvancesSequence {
		return bound, nil, err
	}
	return bound, b.Select([]expr.Expr{bound}), nil
}
