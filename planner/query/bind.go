package query

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/builtin"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// Value binds an expression that is computed from one row.
func (b *Block) Value(e grammar.Expr) (expr.Expr, error) {
	bound, err := b.bind(e)
	if err != nil {
		return nil, err
	}
	return bound, At(perRow(bound), e)
}

// Test is Value for a condition.
func (b *Block) Test(e grammar.Expr) (expr.Expr, error) {
	bound, err := b.condition(e)
	if err != nil {
		return nil, err
	}
	return bound, At(perRow(bound), e)
}

func perRow(e expr.Expr) error {
	switch _, constant := e.(*expr.Const); {
	case constant:
	case has[*window](e):
		return errWindowHere.New().WithHint("compute it in a subquery, and use its column")
	case has[*aggregate](e), has[*grouping](e):
		return errAggregateHere.New().WithHint("test an aggregate in HAVING, or compute it in a subquery")
	}
	return nil
}

func (b *Block) bind(e grammar.Expr) (expr.Expr, error) {
	bound, err := b.bindNode(e)
	if err != nil && b.scope.Excuse != nil {
		b.scope.Excuse(At(err, e))
		return b.literal(&grammar.Literal{})
	}
	if err != nil {
		return nil, At(err, e)
	}
	return bound, nil
}

func (b *Block) bindAll(list []grammar.Expr) ([]expr.Expr, error) {
	return each(list, b.bind)
}

// each maps a list, and stops at the first error.
func each[From, To any](list []From, f func(From) (To, error)) (mapped []To, err error) {
	if len(list) > 0 {
		mapped = make([]To, len(list))
	}
	for i, element := range list {
		if mapped[i], err = f(element); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}

func (b *Block) bindNode(e grammar.Expr) (expr.Expr, error) {
	switch e := e.(type) {
	case *grammar.Literal:
		return b.literal(e)
	case *grammar.ColumnRef:
		return b.columnRef(e)
	case *grammar.FieldRef:
		return b.fieldRef(e)
	case *grammar.Variable:
		if bound := b.variable(e.Name); bound != nil {
			return bound, nil
		}
		if builtin.Has(b.dialect(), builtin.Variable, e.Name) {
			return nil, diag.NotSupported.New(strings.ToUpper(e.Name))
		}
		return nil, errNoVariable.New(b.scope.Fold(e.Name, false))
	case *grammar.Unary:
		return b.unary(e)
	case *grammar.Binary:
		return b.binary(e)
	case *grammar.Is:
		return b.is(e)
	case *grammar.Between:
		return b.between(e)
	case *grammar.In:
		return b.in(e)
	case *grammar.Like:
		return b.like(e)
	case *grammar.Quantified:
		return b.quantified(e)
	case *grammar.Exists:
		return b.exists(e)
	case *grammar.Subquery:
		return b.scalarSubquery(e)
	case *grammar.XMLText:
		return b.xmlText(e)
	case *grammar.Case:
		return b.caseOf(e)
	case *grammar.Cast:
		return b.cast(e)
	case *grammar.Collate:
		return b.collate(e)
	case *grammar.Call:
		return b.call(e)
	case *grammar.Path:
		return b.path(e)
	case *grammar.NextValue:
		return b.nextValue(b.parts(&e.Sequence))
	case *grammar.Default:
		return nil, errMisplaced.New("DEFAULT")
	case *grammar.Star:
		return nil, errMisplaced.New("*")
	case *grammar.Interval:
		return nil, errUsage.New("INTERVAL", "a date or a time to be added to")
	case *grammar.NamedArg:
		if !b.dialect().IsTSQL() {
			return nil, diag.NotSupported.New("a named argument of a scalar function")
		}
		return nil, errMisplaced.New("a named argument")
	}
	return nil, errMisplaced.New("a list of values")
}

var null = &expr.Const{}

func truth(holds bool) expr.Expr { return &expr.Const{T: expr.Condition, Value: value.OfBool(holds)} }

func (b *Block) text(s string) expr.Expr {
	return &expr.Const{T: convert.TextLiteral(b.dialect(), s, false), Value: value.OfText(s)}
}

func (b *Block) integer(n int64) expr.Expr {
	return &expr.Const{T: types.Of(b.dialect()).Count, Value: value.OfInt(n)}
}

func (b *Block) literal(e *grammar.Literal) (expr.Expr, error) {
	constant, err := Literal(&b.scope.Settings, e)
	return &constant, err
}

// Literal gives a literal its type and its value.
func Literal(settings *value.Settings, e *grammar.Literal) (expr.Const, error) {
	d := settings.Dialect
	switch e.Kind {
	case grammar.NumberLiteral:
		t, v, err := convert.NumberLiteral(d, e.Text)
		return expr.Const{T: t, Value: v}, err
	case grammar.StringLiteral:
		t := convert.TextLiteral(d, e.Text, e.National)
		return expr.Const{T: t, Value: value.OfText(convert.VarcharLiteral(t, e.Text, settings))}, nil
	case grammar.BooleanLiteral:
		return expr.Const{T: expr.Condition, Value: value.OfBool(e.Text == "TRUE")}, nil
	case grammar.BinaryLiteral:
		bytes, err := hex.DecodeString(strings.Repeat("0", len(e.Text)%2) + e.Text)
		if err != nil {
			return expr.Const{}, errUsage.New("a binary literal", "hexadecimal digits")
		}
		return expr.Const{T: types.Varying(types.Of(d).Binary, max(len(bytes), 1)), Value: value.OfBlob(bytes)}, nil
	}
	return expr.Const{}, nil
}

func (b *Block) variable(name string) expr.Expr {
	if b.scope.Variables == nil {
		return nil
	}
	if d, ok := b.scope.Variables.Lookup(name); ok {
		return &expr.Const{T: d.Type, Value: d.Value}
	}
	return nil
}

func (b *Block) fieldRef(e *grammar.FieldRef) (expr.Expr, error) {
	if b.resolve != nil {
		if bound, err := b.resolve(e); bound != nil || err != nil {
			return bound, err
		}
	}
	qualifier := b.parts(e.Table)
	name := "$" + strconv.Itoa(e.Number)
	if bound, err := b.lookup(qualifier, name); bound != nil || err != nil {
		return bound, err
	}
	return nil, b.noColumn(append(qualifier, name), grammar.Ident{})
}

func (b *Block) nextValue(sequence []string) (expr.Expr, error) {
	if _, err := b.scope.Object(catalog.Sequence, sequence...); err != nil {
		return nil, err
	}
	b.AdvancesSequence = true
	return b.apply("NEXTVAL", b.text(b.spell(sequence)))
}

// spell writes folded parts as SQL would.
func (b *Block) spell(parts []string) string {
	spelled := make([]string, len(parts))
	for i, part := range parts {
		if part != "" {
			spelled[i] = b.scope.Identifier(part)
		}
	}
	return strings.Join(spelled, ".")
}

func implicit(sc *scope.Scope, e expr.Expr, to value.Type) (expr.Expr, error) {
	return expr.Convert(e, to, convert.Implicit, sc.Settings)
}

func describe(args []expr.Expr) []function.Arg {
	described := make([]function.Arg, len(args))
	for i, arg := range args {
		described[i].Type = arg.Type()
		if c, ok := arg.(*expr.Const); ok {
			described[i].Const = &c.Value
		}
	}
	return described
}

// apply calls a scalar function or an operator.
func (b *Block) apply(name string, args ...expr.Expr) (expr.Expr, error) {
	f, err := function.Bind(&b.scope.Env, name, describe(args))
	if err != nil {
		return nil, err
	}
	return b.invoke(f, args)
}

func (b *Block) invoke(f *function.Bound, args []expr.Expr) (expr.Expr, error) {
	args, err := b.coerce(args, f.Params)
	if err != nil {
		return nil, err
	}
	return expr.Fold(&expr.Call{Func: f, Args: args}), nil
}

func (b *Block) coerce(args []expr.Expr, to []value.Type) (_ []expr.Expr, err error) {
	args = slices.Clone(args)
	for i := range args {
		if args[i], err = implicit(b.scope, args[i], to[i]); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// unify converts expressions to the type that they have in common.
func (b *Block) unify(list []expr.Expr) ([]expr.Expr, error) {
	t, err := function.Common(&b.scope.Env, describe(list))
	if err != nil {
		return nil, err
	}
	return b.coerce(list, slices.Repeat([]value.Type{t}, len(list)))
}
