package run

import (
	"time"

	"copyinto/executor/session"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// listing is the columns and rows of a system view or of a SHOW.
type listing struct {
	columns []rows.Column
	data    [][]value.Value
}

func (l *listing) result() *session.Result { return session.Table(l.columns, l.data...) }

// row receives the cells of one item. Each call names its column, so a view's columns and values
// cannot fall out of step.
type row struct {
	in *inventory
	// columns is filled only while the listing learns them.
	columns []rows.Column
	learns  bool
	values  []value.Value
}

// list makes a row of each item. It learns the columns from blank, an item that has nothing in it.
func list[T any](in *inventory, items []T, blank T, describe func(*row, T)) *listing {
	r := &row{in: in, learns: true}
	describe(r, blank)
	l := &listing{columns: r.columns}
	for _, item := range items {
		*r = row{in: in, values: make([]value.Value, 0, len(l.columns))}
		describe(r, item)
		l.data = append(l.data, r.values)
	}
	return l
}

func (r *row) add(name string, t value.Type, v value.Value) {
	if r.learns {
		r.columns = append(r.columns, rows.Column{Name: name, Type: t})
	}
	r.values = append(r.values, v)
}

func (r *row) text(name, text string) { r.add(name, types.Of(r.in.dialect).Text, value.OfText(text)) }

func (r *row) optionalText(name, text string) {
	r.add(name, types.Of(r.in.dialect).Text, value.TextOrNull(text))
}

func (r *row) number(name string, n int64) { r.numberIf(name, n, true) }

func (r *row) numberIf(name string, n int64, known bool) {
	r.add(name, types.Of(r.in.dialect).Int, value.OfInt(n))
	if !known {
		r.values[len(r.values)-1] = value.Null
	}
}

func (r *row) flag(name string, set bool) {
	r.add(name, types.Of(r.in.dialect).Boolean, value.OfBool(set))
}

// either gives one of two words, such as YES and NO.
func (r *row) either(name string, set bool, yes, no string) {
	if set {
		no = yes
	}
	r.text(name, no)
}

func (r *row) moment(name string, instant time.Time) {
	t, v := r.in.vendor.moment, value.Null
	if !instant.IsZero() {
		v = convert.FromTime(t, instant.In(r.in.Scope.Settings.Location()))
	}
	r.add(name, t, v)
}
