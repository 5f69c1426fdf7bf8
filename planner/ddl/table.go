// Package ddl plans the statements that define tables, views and sequences, by each vendor's rules.
package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// builder makes or changes one table's description.
type builder struct {
	sc *scope.Scope
	t  *catalog.Table
	// forSynapse is set when the statement has a storage option that only Synapse has.
	forSynapse bool
}

func (b *builder) dialect() dialect.Dialect { return b.sc.Settings.Dialect }
func (b *builder) rules() *Rules            { return RulesOf(b.sc) }

// Table describes the table that a statement creates. selected are the columns of its query, if it has one.
func Table(sc *scope.Scope, stmt *grammar.CreateTable, selected []rows.Column) (*catalog.Table, error) {
	name, err := Name(sc, catalog.TableKind, stmt.Name)
	if err != nil {
		return nil, err
	}
	t := &catalog.Table{
		Name:      name,
		Dialect:   sc.Settings.Dialect,
		Created:   sc.Now,
		Temporary: stmt.Temporary || sc.IsLocal(name),
		Transient: stmt.Transient,
		Frame:     sc.Frame,
	}
	b := &builder{sc: sc, t: t, forSynapse: slices.ContainsFunc(stmt.Options.Items, isSynapseOption)}
	switch {
	case stmt.Like != nil || stmt.Clone != nil:
		original, err := FindTable(sc, cmp.Or(stmt.Like, stmt.Clone))
		if err != nil {
			return nil, err
		}
		t.Copy(original)
	case catalog.Kind(stmt.Kind) == catalog.EventTable:
		if err := b.addElements(&stmt.TableElements, eventColumns(types.Of(t.Dialect))); err != nil {
			return nil, err
		}
	default:
		if err := b.addElements(&stmt.TableElements, selected); err != nil {
			return nil, err
		}
	}
	if err := b.setKind(stmt, selected); err != nil {
		return nil, err
	}
	return t, b.setProperties(stmt.Options.Items)
}

func (b *builder) addElements(written *grammar.TableElements, selected []rows.Column) error {
	if selected != nil && written.Columns != nil && len(selected) != len(written.Columns) {
		return errColumnCount.New(b.t.Name.Object, strconv.Itoa(len(written.Columns)), strconv.Itoa(len(selected))).
			At(written.Columns[0].Span())
	}
	if n := max(len(selected), len(written.Columns)); n > catalog.MaxColumns {
		return catalog.TooManyColumns(n)
	}
	if written.Columns == nil {
		for i, column := range selected {
			if err := b.addSelected(column, i); err != nil {
				return err
			}
		}
	}
	if err := b.addColumns(written.Columns, selected); err != nil {
		return err
	}
	if !slices.ContainsFunc(b.t.Columns, isStored) {
		return errNoStoredColumn.New(b.t.Name.Object)
	}
	if err := b.addIndexes(written.Indexes, nil); err != nil {
		return err
	}
	return b.addConstraints(written.Columns, written.Constraints)
}

func isStored(c catalog.Column) bool { return c.Computed == "" }

func (b *builder) addSelected(column rows.Column, i int) error {
	if column.Name == "" {
		return errUnnamedColumn.New(strconv.Itoa(i + 1)).WithHint("give it a name with AS")
	}
	return b.appendColumn(catalog.Column{Name: column.Name, Type: storedType(b.dialect(), column.Type)})
}

// storedType is the type of a column that takes a query's values. Only a bare NULL has none of its own.
func storedType(d dialect.Dialect, t value.Type) value.Type {
	switch {
	case t.Kind != value.Unknown:
		return t
	case d.IsTSQL():
		return types.Of(d).Int
	}
	return types.Of(d).Text
}

func (b *builder) appendColumn(column catalog.Column) error {
	if err := b.sc.CheckLength(column.Name); err != nil {
		return err
	}
	if b.t.Column(b.dialect(), column.Name) >= 0 {
		return errDuplicateColumn.New(column.Name, b.t.Name.Object)
	}
	if !b.t.Temporary && column.Type.Kind != value.Unknown {
		if err := b.checkStorable(column.Type, column.Name); err != nil {
			return err
		}
	}
	if b.sc.Parameters["ANSI_PADDING"] == "OFF" && losesPadding(column) {
		return diag.NotSupported.New("a " + column.Type.Name + " column under SET ANSI_PADDING OFF").
			WithHint("SET ANSI_PADDING ON first: the server would cut the blanks from the end of each value")
	}
	b.t.Columns = append(b.t.Columns, column)
	return nil
}

// losesPadding reports whether SET ANSI_PADDING OFF would change what a column stores.
func losesPadding(column catalog.Column) bool {
	switch column.Type.Name {
	case "varchar", "varbinary":
		return column.Type.Length != 0
	case "char", "binary":
		return !column.NotNull
	}
	return false
}

func isSynapseOption(option *grammar.Option) bool {
	word, _, _ := strings.Cut(option.Name, " ")
	return word == "DISTRIBUTION" || word == "HEAP" || word == "CLUSTERED"
}

// checkStorable lets a Synapse table have the types that Fabric's cannot. One that exists is known by having such a
// column.
func (b *builder) checkStorable(t value.Type, column string) error {
	unstorable := func(c catalog.Column) bool {
		return isStored(c) && types.CheckStorable(b.dialect(), c.Type, c.Name) != nil
	}
	err := types.CheckStorable(b.dialect(), t, column)
	if b.dialect() != dialect.Fabric {
		return err
	}
	if err == nil || b.forSynapse || slices.ContainsFunc(b.t.Columns, unstorable) {
		return nil
	}
	return err
}

// column returns the index of the column that an identifier names, or an error of the given kind.
func (b *builder) column(written grammar.Ident, missing *diag.Kind) (int, error) {
	name := b.sc.Ident(written)
	if i := b.t.Column(b.dialect(), name); i >= 0 {
		return i, nil
	}
	hint := diag.DidYouMean(name, b.t.ColumnNames())
	return -1, missing.New(b.sc.Unknown(name), b.t.Name.Object).At(written.Span()).WithHint(hint)
}

// setProperties keeps those that have an effect. noeffect has judged the rest.
func (b *builder) setProperties(options []*grammar.Option) (err error) {
	if text, found := Comment(options); found {
		b.t.Comment = text
	}
	if slices.ContainsFunc(options, endsTracking) {
		b.t.Tracking = 0
	}
	if err := b.setEvolution(options); err != nil {
		return err
	}
	b.t.Stage, err = snowflake.TableDefaults(b.sc, b.t.Stage, options)
	return err
}

// endsTracking finds CHANGE_TRACKING = FALSE. TRUE needs nothing done, as a table's first stream starts its history.
func endsTracking(option *grammar.Option) bool {
	return option.Name == "CHANGE_TRACKING" && option.Value != nil && strings.EqualFold(option.Value.Text, "FALSE")
}

// Inherit gives a table that was made from a query what the vendor keeps of the columns that were selected as they are:
// their NOT NULL and, if asked, their identity. It returns nil when there is nothing to keep.
func Inherit(t *catalog.Table, selected []query.Column, identity bool) *catalog.Table {
	isNotNull := func(c query.Column) bool { return c.NotNull }
	if !vendorRules[t.Dialect].inheritsColumns || !slices.ContainsFunc(selected, isNotNull) {
		return nil
	}
	t = t.Clone()
	for i, c := range selected {
		t.Columns[i].NotNull = t.Columns[i].NotNull || c.NotNull
		if identity && c.Identity != nil {
			t.Columns[i].Identity = c.Identity.Afresh()
		}
	}
	return t
}
