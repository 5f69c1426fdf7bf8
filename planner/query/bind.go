package query

import (
	"encoding/hex"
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

// exprBinder binds expressions over a block's tables, and adds to the block the aggregates and windows that it meets.
type exprBinder struct{ *Block }

func (b *Block) exprs() exprBinder { return exprBinder{b} }

// Value binds an expression that is computed from one row.
func (b *Block) Value(e grammar.Expr) (expr.Expr, error) {
	bound, err := b.exprs().bind(e)
	if err != nil {
		return nil, err
	}
	return bound, At(perRow(bound), e)
}

// Test is Value for a condition.
func (b *Block) Test(e grammar.Expr) (expr.Expr, error) {
	bound, err := b.exprs().condition(e)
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

func (b exprBinder) bind(e grammar.Expr) (expr.Expr, error) {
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

func (b exprBinder) bindAll(list []grammar.Expr) ([]expr.Expr, error) {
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

func (b exprBinder) bindNode(e grammar.Expr) (expr.Expr, error) {
	switch e := e.(type) {
	case *grammar.Literal:
		return b.literal(e)
	case *grammar.ColumnRef:
		return b.columnRef(e)
	case *grammar.FieldRef:
		return b.fieldRef(e)
	case *grammar.Variable:
		if argument := b.findParameter(e); argument != nil {
			return b.readLocal(argument)
		}
		if bound := b.variable(e.Name); bound != nil {
			return bound, nil
		}
		if builtin.Has(b.dialect(), builtin.Variable, e.Name) {
			return nil, diag.NotSupported.New(strings.ToUpper(e.Name))
		}
		if e.Name == "?" || strings.HasPrefix(e.Name, ":") && strings.Trim(e.Name, ":0123456789") == "" {
			return nil, errNotBound.New(grammar.Text(b.scope.Source, e))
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
	case *grammar.JSONText:
		return b.jsonText(e)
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
	case *grammar.Method:
		return b.member(e)
	case *grammar.Path:
		return b.path(e)
	case *grammar.NextValue:
		return b.nextValue(b.parts(&e.Sequence))
	case *grammar.Default:
		return nil, errMisplaced.New("DEFAULT")
	case *grammar.Lambda:
		return nil, errMisplaced.New("a lambda expression")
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

func (b exprBinder) fieldRef(e *grammar.FieldRef) (expr.Expr, error) {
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

func (b exprBinder) nextValue(sequence []string) (expr.Expr, error) {
	if _, err := b.scope.Object(catalog.Sequence, sequence...); err != nil {
		return nil, err
	}
	b.AdvancesSequence = true
	return b.apply("NEXTVAL", b.text(b.spell(sequence)))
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

func (b exprBinder) columnRef(ref *grammar.ColumnRef) (expr.Expr, error) {
	if argument := b.findLocal(&ref.Name); argument != nil {
		return b.readLocal(argument)
	}
	if b.isBareCall(ref) {
		return b.apply(ref.Name.Last().Text)
	}
	if b.resolve != nil && len(ref.Name.Parts) > 1 { // it goes by the last part, which may be a property
		if e, err := b.columnMethod(ref.AsProperty()); e != nil || err != nil {
			return e, err
		}
	}
	if b.resolve != nil {
		if e, err := b.resolve(ref); e != nil || err != nil {
			return e, err
		}
	}
	parts := b.parts(&ref.Name)
	last := len(parts) - 1
	if e, err := b.lookup(parts[:last], parts[last]); e != nil || err != nil {
		return e, err
	}
	if last > 0 && parts[last] == "NEXTVAL" && !b.dialect().IsTSQL() {
		return b.nextValue(parts[:last])
	}
	if e := b.variable(ref.Name.String()); e != nil {
		return e, nil
	}
	if last > 0 {
		if e, err := b.columnMethod(ref.AsProperty()); e != nil || err != nil {
			return e, err
		}
	}
	return nil, b.noColumn(parts, ref.Name.Last())
}
