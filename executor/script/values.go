package script

import (
	"strconv"

	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/plan/fault"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// converter makes and converts values by the session's dialect and settings.
type converter struct{ onSession }

func (c *converter) integer(n int64) scope.Datum {
	return scope.Datum{Type: types.Of(c.dialect()).Int, Value: value.OfInt(n)}
}

func (c *converter) text(s string) scope.Datum {
	return scope.Datum{Type: types.Of(c.dialect()).Text, Value: value.OfText(s)}
}

func (c *converter) textOf(d scope.Datum) (string, error) {
	d, err := c.convert(d, types.Of(c.dialect()).Text)
	return d.Value.Text(), err
}

// convert casts as an assignment does, which in T-SQL cuts long text without a word.
func (c *converter) convert(d scope.Datum, to value.Type) (scope.Datum, error) {
	if d.Type == to || d.Value.IsNull() {
		return scope.Datum{Type: to, Value: d.Value}, nil
	}
	caster, err := convert.Cast(d.Type, to, convert.Implicit, c.s.Scope.Settings)
	if err != nil {
		return d, err
	}
	v, err := caster.Apply(d.Value)
	if err != nil && c.language().cutsText && d.Type.Kind == value.Text && convert.FaultOf(err) == fault.Truncation {
		err = nil
	}
	return scope.Datum{Type: to, Value: v}, err
}

func (c *converter) resolveType(t *grammar.Type) (value.Type, error) {
	return query.Type(c.s.Scope, t)
}

// resultOf is what a Snowflake block or procedure gave, in the declared type if there is one.
func (c *converter) resultOf(name string, returned *jump, declared *grammar.Type) (*session.Result, error) {
	d := scope.Datum{Type: types.Of(c.dialect()).Text}
	switch {
	case returned == nil:
	case returned.table != nil:
		return returned.table.result(), nil
	case returned.value != nil && returned.value.Type.Kind != value.Unknown:
		d = *returned.value
	}
	if declared != nil {
		t, err := c.resolveType(declared)
		if err != nil {
			return nil, err
		}
		if d, err = c.convert(d, t); err != nil {
			return nil, err
		}
	}
	return session.Table(oneColumn(name, d.Type), []value.Value{d.Value}), nil
}

// declaredTable gives a procedure's rows the names and types of its RETURNS TABLE.
func (c *converter) declaredTable(set *resultSet, declared []*grammar.SchemaColumn) (*session.Result, error) {
	if len(set.columns) != len(declared) {
		return nil, errReturnedColumns.New(strconv.Itoa(len(set.columns)), strconv.Itoa(len(declared)))
	}
	columns := make([]rows.Column, len(declared))
	for i, column := range declared {
		t, err := c.resolveType(column.Type)
		if err != nil {
			return nil, err
		}
		columns[i] = rows.Column{Name: column.Name.Folded(), Type: t}
	}
	converted, cells := &resultSet{columns: columns, kept: scratch.NewRows()}, make([]value.Value, len(columns))
	err := rows.Each(set.read(), func(row []value.Value) error {
		for i, column := range columns {
			d, err := c.convert(scope.Datum{Type: set.columns[i].Type, Value: row[i]}, column.Type)
			if err != nil {
				return err
			}
			cells[i] = d.Value.Clone()
		}
		return converted.kept.Add(cells)
	})
	if err != nil {
		return nil, err
	}
	return converted.result(), nil
}
