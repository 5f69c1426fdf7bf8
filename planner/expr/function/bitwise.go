package function

import (
	"math"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func bitwise() []entry {
	and := bindBits("{1} & {2}", bitAnd)
	or := bindBits("{1} | {2}", bitOr)
	xor := bindBits("({1} | {2}) & ~({1} & {2})", bitXor)
	return []entry{
		{names: "&", in: tsql, arity: exactly(2), bind: and},
		{names: "|", in: tsql, arity: exactly(2), bind: or},
		{names: "^", in: tsql, arity: exactly(2), bind: xor},
		{names: "~", in: tsql, arity: exactly(1), bind: bindComplement},
		{names: "BITAND", in: snowflake, arity: exactly(2), bind: and},
		{names: "BITOR", in: snowflake, arity: exactly(2), bind: or},
		{names: "BITXOR", in: snowflake, arity: exactly(2), bind: xor},
		{names: "BITNOT", in: snowflake, arity: exactly(1), bind: bindComplement},
	}
}

// bits is the type of a bitwise operation's operands, and of its result.
func (c *call) bits() (param, result value.Type, err error) {
	if !c.isTSQL() && c.args[0].Type.Kind == value.Binary {
		return param, result, diag.NotSupported.New(c.name + " of binary")
	}
	if !c.isTSQL() {
		return types.BigInt, c.types.BigInt, nil
	}
	t, err := c.common(c.args...)
	if err == nil && t.Kind != value.Integer && t.Kind != value.Boolean && t.Kind != value.Unknown {
		err = c.refuseType(errOperandType, 0, "'"+c.name+"'")
	}
	return t, t, err
}

func bindBits(sql string, combine func(a, b int64) int64) binder {
	return func(c *call) (*Bound, error) {
		param, result, err := c.bits()
		b := &Bound{
			Params: []value.Type{param, param},
			Result: result,
			Eval: func(args []value.Value) (value.Value, error) {
				return value.OfInt(combine(args[0].Int(), args[1].Int())), nil
			},
		}
		return b.native(sql), err
	}
}

func bindComplement(c *call) (*Bound, error) {
	param, result, err := c.bits()
	mask := int64(-1)
	if param.Kind == value.Boolean {
		mask = 1
	} else if param == types.TinyInt {
		mask = math.MaxUint8
	}
	return &Bound{Params: []value.Type{param}, Result: result, Eval: func(args []value.Value) (value.Value, error) {
		return value.OfInt(^args[0].Int() & mask), nil
	}}, err
}
