package dml

import (
	"slices"
	"strconv"

	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// destination is a table, and those of its columns that a statement gives values to.
type destination struct {
	table    *catalog.Table
	ordinals []int
	// listed is set when the statement names the columns.
	listed bool
	// shared is the load of every plain INSERT of VALUES to this destination.
	shared *plan.Load
}

// findTable returns nil for a view.
func findTable(sc *scope.Scope, name *grammar.Name) (*catalog.Table, error) {
	table, object, err := sc.Relation(sc.Parts(name)...)
	if object != nil && object.Kind == catalog.ExternalTable {
		err = scope.ErrReadOnly.New(object.Name.Object)
	}
	return table, query.At(err, name)
}

// destinationIn finds some columns in the table of a name or, when table is nil, behind its view.
func destinationIn(
	table *catalog.Table, sc *scope.Scope, relations query.Relations,
	name *grammar.Name, columns []grammar.Ident, keepIdentity bool,
) (_ *destination, err error) {
	d := &destination{table: table, listed: columns != nil}
	if table == nil {
		var b *query.Block
		var subject *query.Subject
		if b, err = query.ForChange(sc, relations, nil, nil); err == nil {
			b.Firing(string(Inserting))
			subject, err = b.Subject(name, nil, nil)
		}
		if err == nil {
			d, err = destinationOf(subject, columns)
		}
	} else {
		err = d.findColumns(sc, columns)
	}
	if err != nil {
		return nil, err
	}
	return d, query.At(d.check(sc, keepIdentity), name)
}

func (d *destination) findColumns(sc *scope.Scope, columns []grammar.Ident) error {
	d.ordinals = make([]int, 0, len(d.table.Columns))
	for _, name := range columns {
		i := d.table.Column(sc.Settings.Dialect, sc.Ident(name))
		if i < 0 {
			return query.NoColumn(sc, name, d.table.ColumnNames())
		}
		d.ordinals = append(d.ordinals, i)
	}
	for i := 0; !d.listed && i < len(d.table.Columns); i++ {
		d.ordinals = append(d.ordinals, i)
	}
	return nil
}

// destinationOf finds the table behind some columns of a view, or behind all of them when columns is nil.
func destinationOf(subject *query.Subject, columns []grammar.Ident) (*destination, error) {
	d := &destination{listed: columns != nil}
	if !d.listed {
		columns = subject.ColumnNames()
	}
	target, ordinals, err := subject.Columns(columns)
	if err != nil {
		return nil, err
	}
	d.table, d.ordinals = target.Table, ordinals
	return d, nil
}

// check refuses the columns that a statement may not set, or leaves them out when it names none.
func (d *destination) check(sc *scope.Scope, keepIdentity bool) error {
	t := d.table
	if err := t.CheckWritable(); err != nil {
		return err
	}
	identity := t.IdentityColumn()
	guarded := identity >= 0 && sc.Settings.Dialect.IsTSQL() && !keepIdentity
	identityInsert := guarded && sc.Parameters["IDENTITY_INSERT"] == strconv.FormatInt(t.ID, 10)
	if !d.listed {
		if identityInsert {
			return errIdentityMissing.New(t.Name.Object).
				WithHint("list the columns, or SET IDENTITY_INSERT " + sc.Spell(t.Name) + " OFF")
		}
		d.ordinals = slices.DeleteFunc(d.ordinals, func(i int) bool {
			return t.Columns[i].IsDerived() || guarded && i == identity
		})
		return nil
	}
	if err := checkSettable(t, d.ordinals); err != nil {
		return err
	}
	switch given := slices.Contains(d.ordinals, identity); {
	case guarded && given && !identityInsert:
		return errIdentityGiven.New(t.Name.Object).
			WithHint("leave the column out, or SET IDENTITY_INSERT " + sc.Spell(t.Name) + " ON")
	case identityInsert && !given:
		return errIdentityMissing.New(t.Name.Object)
	}
	return nil
}

func checkSettable(t *catalog.Table, ordinals []int) error {
	for n, i := range ordinals {
		switch c := &t.Columns[i]; {
		case c.IsDerived():
			return ErrComputed.New(c.Name)
		case slices.Contains(ordinals[:n], i):
			return ErrRepeatedColumn.New(c.Name)
		}
	}
	return nil
}

// checkWidth compares the number of values in a row with the number of columns. query says where they come from.
func (d *destination) checkWidth(sc *scope.Scope, got int, query bool) error {
	want := len(d.ordinals)
	if got == want {
		return nil
	}
	kind := errWidth
	switch {
	case d.listed:
		kind = widthErrors[value.OfBool(query).Int()][value.OfBool(got > want).Int()]
	case got == want+1 && d.table.IdentityColumn() >= 0 && sc.Settings.Dialect.IsTSQL():
		kind = errIdentityUnlisted
	}
	return kind.New(strconv.Itoa(want), strconv.Itoa(got), d.table.Name.Object)
}

// load is a plan in which every column takes its default.
func (d *destination) load(sc *scope.Scope) *plan.Load {
	p := &plan.Load{Statement: plan.Insert, Dialect: sc.Settings.Dialect, Settings: sc.Settings}
	d.aim(p)
	return p
}

func (d *destination) aim(p *plan.Load) {
	p.Target, p.Policy.FireTriggers = d.table, true
	p.Columns = make([]plan.Column, len(d.table.Columns))
	for i := range p.Columns {
		p.Columns[i] = plan.Column{Name: d.table.Columns[i].Name, Type: d.table.Columns[i].Type}
	}
}

// set gives the destination's columns their values; a nil one leaves the default.
func (d *destination) set(sc *scope.Scope, p *plan.Load, values []expr.Expr) (err error) {
	for i, e := range values {
		if e == nil {
			continue
		}
		c := &p.Columns[d.ordinals[i]]
		if c.Value, err = expr.Convert(e, c.Type, convert.Assign, sc.Settings); err != nil {
			return inColumn(sc, err, d.table, d.ordinals[i])
		}
	}
	return nil
}

// inColumn adds the column that a value was meant for to the error of its conversion.
func inColumn(sc *scope.Scope, err error, t *catalog.Table, ordinal int) error {
	return convert.InColumn(err, sc.Settings.Dialect, t.Name.Object, t.Columns[ordinal].Name)
}

// readFields gives a plan a field for each of some columns, and returns their slots.
func readFields(p *plan.Load, columns []query.Column) []expr.Expr {
	slots := make([]expr.Expr, len(columns))
	p.Fields = make([]plan.Field, len(columns))
	for i, c := range columns {
		p.Fields[i], slots[i] = plan.Field{Position: i + 1, Name: c.Name, Type: c.Type}, &expr.Slot{T: c.Type, Index: i}
	}
	return slots
}
