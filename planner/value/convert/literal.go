package convert

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

var errLiteral = &diag.Kind{
	Text: "the number {1} is out of range",
	TSQL: diag.TSQL{Number: 1007, Level: 15, State: 1, Text: "The number '{1}' is out of the range for numeric representation (maximum precision 38).", Reach: diag.ReachCompile},
}

// NumberLiteral types and converts an unsigned numeric literal, or one of money such as $5.
func NumberLiteral(d dialect.Dialect, text string) (value.Type, value.Value, error) {
	var room [numeralDigits]byte
	var scratch []byte
	syntax := numberSyntax{point: '.', currency: true}
	n, ok := syntax.scan(text, room[:0])
	whole, scale := max(n.wholeDigits(), 0), max(-n.exponent, 0)
	if d.IsTSQL() {
		_, fraction, _ := strings.Cut(text, ".")
		scale = len(fraction) // Snowflake drops a literal's trailing zeros, and T-SQL counts them
	} else if scale < types.MaxPrecision-1 {
		whole = max(whole, 1)
	}
	t := types.Decimal(d, max(whole+scale, 1), scale)
	switch {
	case !ok:
		return t, value.Null, errLiteral.New(text)
	case withoutCurrency(text) != text:
		return parseLiteral(types.Money, text)
	case d.IsTSQL() && n.scientific, !d.IsTSQL() && t.Precision > types.MaxPrecision:
		return parseLiteral(types.Of(d).Float, text)
	case t.Precision > types.MaxPrecision:
		return t, value.Null, errLiteral.New(text)
	}
	v := n.stored(&scratch)
	if d.IsTSQL() && !n.pointed && v.Class() == value.IntClass && v.Int() == int64(int32(v.Int())) {
		t = types.Int
	}
	return t, v, nil
}

func parseLiteral(t value.Type, text string) (value.Type, value.Value, error) {
	p, err := NewParser(t, value.Settings{}, TSQLCast)
	if err != nil {
		return t, value.Null, err
	}
	v, o := p.Parse(text, new([]byte))
	if o.Fault != fault.None {
		return t, value.Null, errLiteral.New(text)
	}
	return t, v, nil
}

// TextLiteral types a string literal; national is T-SQL's N prefix.
func TextLiteral(d dialect.Dialect, text string, national bool) value.Type {
	t := types.Varchar(d, 0)
	if national {
		t = types.NVarchar(d, 0)
	}
	return types.Varying(t, max(Length(text, t.Unit), 1))
}
