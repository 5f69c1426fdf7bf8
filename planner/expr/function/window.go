package function

import (
	"strings"

	"copyinto/planner/value"
)

// windows lists the functions that need OVER. SQLite has each under the same name.
func windows() []entry {
	rank := func(c *call) value.Type { return c.integer() }
	same := func(c *call) value.Type { return c.args[0].Type }
	return []entry{
		{names: "ROW_NUMBER RANK DENSE_RANK", in: all, aggregate: window("", rank)},
		{names: "PERCENT_RANK CUME_DIST", in: all, aggregate: window("", floatResult)},
		{names: "NTILE", in: all, arity: exactly(1), aggregate: window("i", rank)},
		{names: "FIRST_VALUE LAST_VALUE", in: all, arity: exactly(1), aggregate: window("x", same)},
		{names: "NTH_VALUE", in: snowflake, arity: exactly(2), aggregate: window("xi", same)},
		{names: "LAG LEAD", in: all, arity: between(1, 3), aggregate: bindOffsetRow},
	}
}

func window(signature string, result resultFunc) func(*call) (*Aggregate, error) {
	return func(c *call) (*Aggregate, error) {
		a := &Aggregate{Params: c.params(signature), Result: result(c)}
		return a.native(strings.ToLower(c.name) + "(" + c.placeholders(", ") + ")"), nil
	}
}

// bindOffsetRow gives the default the value's type in T-SQL, and both their common type in Snowflake.
func bindOffsetRow(c *call) (a *Aggregate, err error) {
	t := c.args[0].Type
	if len(c.args) == 3 && !c.isTSQL() {
		if t, err = c.common(c.args[0], c.args[2]); err != nil {
			return nil, err
		}
	}
	if a, err = window("xix", func(*call) value.Type { return t })(c); err == nil {
		copy(a.Params, []value.Type{t, c.integer(), t})
	}
	return a, err
}
