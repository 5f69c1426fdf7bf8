package ddl

import (
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// addConstraints adds those of the columns and of the table. Foreign keys come last, as they may refer to the others.
func (b *builder) addConstraints(columns []*grammar.ColumnDef, ofTable []*grammar.Constraint) error {
	var all []grammar.Constraint
	nullable := map[string]bool{}
	for _, def := range columns {
		nullable[b.sc.Ident(def.Name)] = def.Null
		if err := b.addIndexes(def.Indexes, []*grammar.IndexColumn{{Name: def.Name}}); err != nil {
			return err
		}
		for _, c := range def.Constraints {
			all = append(all, *c)
			if c.Columns == nil {
				all[len(all)-1].Columns = []*grammar.IndexColumn{{Name: def.Name}}
			}
		}
	}
	for _, c := range ofTable {
		all = append(all, *c)
	}
	// A key makes its column NOT NULL only where that is new and, in T-SQL, does not say NULL.
	mayTighten := func(column string) bool {
		saysNull, isNew := nullable[column]
		if b.dialect().IsTSQL() {
			return isNew && !saysNull
		}
		return isNew || b.t.ID == 0 // a query's columns are new too, in a table that has no ID yet
	}
	for _, foreign := range []bool{false, true} {
		for i := range all {
			if c := &all[i]; (c.References != nil) == foreign {
				if err := b.addConstraint(c, mayTighten); err != nil {
					return query.At(err, c)
				}
			}
		}
	}
	return nil
}

func (b *builder) addConstraint(written *grammar.Constraint, mayTighten func(column string) bool) (err error) {
	if written.Kind == "DEFAULT" {
		return b.addDefault(written)
	}
	c := catalog.Constraint{
		Kind:             catalog.ConstraintKind(written.Kind),
		IgnoreDuplicates: isOn(written.Hints.All(), "IGNORE_DUP_KEY"),
		Clustering:       written.Clustering,
	}
	if c.Kind == catalog.Check {
		err = b.defineCheck(&c, written)
	} else {
		err = b.defineKey(&c, written, mayTighten)
	}
	if err != nil {
		return err
	}
	column := ""
	if len(c.Columns) == 1 && !c.Kind.IsKey() {
		column = c.Columns[0]
	}
	c.Name, err = b.constraintName(written.Name, namePrefixes[c.Kind], column)
	if err == nil && c.Kind == catalog.ForeignKey {
		err = b.defineReference(&c, written.References)
	}
	b.t.Constraints = append(b.t.Constraints, c)
	return err
}

func (b *builder) addDefault(written *grammar.Constraint) error {
	if len(written.Columns) != 1 {
		return errDefaultWithoutColumn.New()
	}
	i, err := b.column(written.Columns[0].Name, errNoKeyColumn)
	if err != nil {
		return err
	}
	column := &b.t.Columns[i]
	switch {
	case column.Identity != nil:
		return errIdentityDefault.New(column.Name, b.t.Name.Object)
	case column.Default != "":
		return NotCreated(errSecondDefault.New(column.Name))
	}
	return b.setDefault(column, written.X, written.Name)
}

func (b *builder) defineCheck(c *catalog.Constraint, written *grammar.Constraint) error {
	if !b.rules().hasChecks {
		return errVendorLacks.New(b.dialect().String(), "CHECK constraints")
	}
	c.Condition, c.Enforced = grammar.Text(b.sc.Source, written.X), !written.NotEnforced
	_, err := query.Condition(b.sc, written.X, b.names(func(column int) error {
		if name := b.t.Columns[column].Name; !slices.Contains(c.Columns, name) {
			c.Columns = append(c.Columns, name)
		}
		return nil
	}))
	return err
}

func (b *builder) defineKey(
	c *catalog.Constraint, written *grammar.Constraint, mayTighten func(column string) bool,
) (err error) {
	if b.rules().keysSayUnenforced && !written.NotEnforced {
		return errVendorLacks.New(b.dialect().String(), "enforced "+string(c.Kind)+" constraints").
			WithHint("add NOT ENFORCED")
	}
	c.Enforced = b.rules().enforcesKeys && !written.NotEnforced
	if c.Columns, err = b.keyColumns(written.Columns, c.Enforced); err != nil {
		return err
	}
	if err := b.noteComputed(c); err != nil {
		return err
	}
	switch {
	case c.Kind != catalog.PrimaryKey:
		return nil
	case b.t.PrimaryKey() != nil:
		return errSecondPrimaryKey.New(b.t.Name.Object)
	}
	for _, i := range b.t.Positions(c.Columns) {
		column := &b.t.Columns[i]
		if !column.NotNull && isStored(*column) && !mayTighten(column.Name) {
			if !b.dialect().IsTSQL() {
				continue // Snowflake records the key, and leaves the column as it is
			}
			return NotCreated(errNullableKey.New(b.t.Name.Object, column.Name))
		}
		column.NotNull = column.NotNull || isStored(*column) || column.Persisted
	}
	return nil
}

// noteComputed takes a key that has a computed column out of SQLite's hands.
func (b *builder) noteComputed(c *catalog.Constraint) error {
	switch {
	case !c.Enforced || !hasComputed(b.t, c.Columns):
		return nil
	case c.Kind == catalog.ForeignKey || c.IgnoreDuplicates || c.Filter != nil:
		return errComputedKey()
	}
	c.Enforced, c.Computed = false, true
	return nil
}

func hasComputed(t *catalog.Table, columns []string) bool {
	return slices.ContainsFunc(t.Positions(columns), func(column int) bool { return !isStored(t.Columns[column]) })
}

func errComputedKey() error {
	return diag.NotSupported.New("a foreign key, a filter or IGNORE_DUP_KEY with a computed column")
}

// keyColumns resolves the columns of a key or an index.
func (b *builder) keyColumns(written []*grammar.IndexColumn, enforced bool) ([]string, error) {
	if len(written) == 0 {
		return nil, errKeyWithoutColumns.New()
	}
	var names []string
	for _, key := range written {
		i, err := b.column(key.Name, errNoKeyColumn)
		if err != nil {
			return nil, err
		}
		switch column := b.t.Columns[i]; {
		case enforced && types.IsSpatial(column.Type):
			return nil, errKeyType.New(column.Name, b.t.Name.Object).At(key.Name.Span())
		case slices.Contains(names, column.Name):
			return nil, errRepeatedKeyColumn.New(column.Name).At(key.Name.Span())
		}
		names = append(names, b.t.Columns[i].Name)
	}
	return names, nil
}

var actions = map[grammar.Words]catalog.Action{
	"CASCADE":     catalog.Cascade,
	"SET NULL":    catalog.SetNull,
	"SET DEFAULT": catalog.SetDefault,
}

func (b *builder) defineReference(c *catalog.Constraint, written *grammar.References) error {
	c.OnDelete, c.OnUpdate = actions[written.OnDelete], actions[written.OnUpdate]
	// SQL Server skips the foreign keys of a #temp table.
	c.Enforced = c.Enforced && !b.t.Temporary
	if b.t.Temporary && b.dialect().IsTSQL() {
		return nil
	}
	parent, err := b.parent(c, written.Table)
	if err != nil {
		return err
	}
	theirs := &builder{sc: b.sc, t: parent}
	for _, name := range written.Columns {
		i, err := theirs.column(name, errNoKeyColumn)
		if err != nil {
			return err
		}
		c.ReferencedColumns = append(c.ReferencedColumns, parent.Columns[i].Name)
	}
	if primary := parent.PrimaryKey(); written.Columns == nil && primary != nil {
		c.ReferencedColumns = slices.Clone(primary.Columns)
	}
	if err := b.checkReference(c, parent); err != nil {
		return err
	}
	return b.checkCascades(c)
}

func (b *builder) parent(c *catalog.Constraint, written *grammar.Name) (*catalog.Table, error) {
	name, err := Name(b.sc, catalog.TableKind, written)
	if err != nil {
		return nil, err
	}
	d := b.dialect()
	if name.Within(b.t.Name.OfSchema(), d, d) && catalog.Same(d, d, name.Object, b.t.Name.Object) {
		c.References = b.t.ID
		if b.t.ID == 0 {
			c.References = catalog.Itself
		}
		return b.t, nil
	}
	parent, err := FindTable(b.sc, written)
	switch {
	case err != nil && d.IsTSQL():
		hint := diag.From(err).Hint
		return nil, NotCreated(errNoParent.New(c.Name, written.String()).At(written.Span()).WithHint(hint))
	case err != nil:
		return nil, err
	case !parent.Temporary || b.t.Temporary:
		c.References = parent.ID
	default:
		c.Enforced = false
	}
	return parent, nil
}

func (b *builder) checkReference(c *catalog.Constraint, parent *catalog.Table) error {
	switch {
	case c.ReferencedColumns != nil && len(c.ReferencedColumns) != len(c.Columns):
		return errReferenceCount.New(b.t.Name.Object)
	case c.Enforced && hasComputed(parent, c.ReferencedColumns):
		return errComputedKey()
	case c.ReferencedColumns == nil, c.Enforced && parent.KeyOn(c.ReferencedColumns) == nil:
		return NotCreated(errNoParentKey.New(parent.Name.Object, c.Name))
	case !c.Enforced:
		return nil
	}
	theirs := parent.Positions(c.ReferencedColumns)
	for i, own := range b.t.Positions(c.Columns) {
		child, key := b.t.Columns[own], parent.Columns[theirs[i]]
		namesMustAgree := !parent.Adopted && child.Type.Kind != value.Decimal
		if child.Type.Kind != key.Type.Kind || namesMustAgree && child.Type.Name != key.Type.Name {
			keyName, childName := parent.Name.Object+"."+key.Name, b.t.Name.Object+"."+child.Name
			return NotCreated(errReferenceType.New(keyName, childName, c.Name))
		}
		if child.NotNull && (c.OnDelete == catalog.SetNull || c.OnUpdate == catalog.SetNull) {
			return NotCreated(errSetNotNull.New(c.Name, child.Name))
		}
	}
	if c.OnDelete == catalog.SetDefault || c.OnUpdate == catalog.SetDefault {
		return diag.NotSupported.New("the foreign key action SET DEFAULT")
	}
	return nil
}
