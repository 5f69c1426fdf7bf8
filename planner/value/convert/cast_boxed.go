package convert

import (
	"strings"

	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// A sql_variant holds text as it is. Any other value is boxed: a BLOB of its type, a colon and its text.

// Unbox gives the type and the value that a sql_variant holds.
func Unbox(v value.Value) (value.Type, value.Value) {
	if v.Class() != value.BlobClass {
		return types.Of(dialect.SQLServer).Text, v
	}
	spelling, text, _ := strings.Cut(v.Text(), ":")
	t, err := types.Parse(dialect.SQLServer, spelling)
	if err != nil { // another program wrote it
		return types.Of(dialect.SQLServer).Binary, v
	}
	parser, _ := NewParser(t, value.Settings{Dialect: dialect.SQLServer}, TSQLCast) // only a setting can be wrong
	held, _ := parser.Parse(text, new([]byte))
	return t, held
}

func (c *cast) box() *Caster {
	prefix, format := types.Spell(c.from)+":", ISO(c.from, c.Settings)
	if c.from.Kind == value.Boolean {
		format = tsqlNotation.formatter(c.from, &c.Settings)
	}
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		return value.OfBlob(format([]byte(prefix), v)), nil
	}}
}

// unbox converts each value by its own type.
func (c *cast) unbox() (*Caster, error) {
	if c.mode != Explicit {
		return nil, errImplicitCast.New(c.from.Name, c.to.Name)
	}
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		base, held := Unbox(v)
		caster, err := Cast(base, c.to, Explicit, c.Settings)
		if err != nil {
			return value.Null, err
		}
		return caster.Apply(held)
	}}, nil
}
