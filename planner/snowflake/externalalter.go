package snowflake

import (
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/plan/option"
)

var alterExternalOptions = option.Table[externalTable]{
	Owner: "ALTER EXTERNAL TABLE", Errors: copyErrors, Entries: []option.Entry[externalTable]{
		flag("AUTO_REFRESH", "", "", func(t *externalTable, on bool) { t.AutoRefresh = on }),
		*externalOptions.Entry("COMMENT"),
	},
}

// SetExternalTable applies the options of ALTER ... SET to a copy of an external table.
func (pl Planner) SetExternalTable(table catalog.Object, options []*grammar.Option) (*catalog.Object, error) {
	p := &planning{Planner: pl}
	t := externalTable{External: decode[External](p, table.Details), comment: table.Comment}
	given := apply(p, &alterExternalOptions, &t, p.settings(options))
	if t.AutoRefresh && t.UserPartitions {
		p.refuse("AUTO_REFRESH cannot be used with PARTITION_TYPE = USER_SPECIFIED", given, "AUTO_REFRESH")
	}
	table.Comment, table.Details = t.comment, encode(p, t.External)
	return &table, p.err()
}

// AlterExternalTable applies an ALTER TABLE to a copy of an external table.
func (pl Planner) AlterExternalTable(table catalog.Object, stmt *grammar.AlterTable) (*catalog.Object, error) {
	p := &planning{Planner: pl}
	table.Columns = slices.Clone(table.Columns)
	switch {
	case stmt.Set != nil:
		return pl.SetExternalTable(table, stmt.Set.Items)
	case stmt.Add != nil && stmt.Add.Constraints == nil:
		for _, def := range stmt.Add.Columns {
			if !stmt.Add.IfNotExists || columnIndex(&table, p.Scope.Ident(def.Name)) < 0 {
				p.addVirtual(&table, def)
			}
		}
	case stmt.Drop != nil && (stmt.Drop.Kind == "COLUMN" || stmt.Drop.Kind == ""):
		for _, name := range stmt.Drop.Names {
			if stmt.Drop.IfExists && columnIndex(&table, p.Scope.Ident(name)) < 0 {
				continue
			}
			if i := p.changeable(&table, name); i >= 0 {
				table.Columns = slices.Delete(table.Columns, i, i+1)
			}
		}
	case stmt.Rename != nil && stmt.Rename.Kind == "COLUMN":
		to := p.Scope.Ident(stmt.Rename.To)
		if columnIndex(&table, to) >= 0 {
			p.fail(errColumnRepeat.New(to).At(stmt.Rename.To.Span()))
		} else if i := p.changeable(&table, stmt.Rename.From); i >= 0 {
			table.Columns[i].Name = to
		}
	default:
		p.fail(diag.NotSupported.New("this change to an external table").WithHint("create the external table again"))
	}
	return &table, p.err()
}

// changeable finds a column that may be dropped or renamed, or else fails and returns -1.
func (p *planning) changeable(table *catalog.Object, written grammar.Ident) int {
	name := p.Scope.Ident(written)
	readsIt := func(c catalog.Column) (reads bool) {
		if definition, err := grammar.ParseExpr(dialect.Snowflake, c.Computed); err == nil {
			grammar.Walk(definition, func(n grammar.Node) bool {
				e, isExpr := n.(grammar.Expr)
				reads = reads || isExpr && p.nameOf(e) == name
				return !reads
			})
		}
		return reads
	}
	var err *diag.Error
	switch i := columnIndex(table, name); {
	case i < 0:
		err = errNoColumn.New(p.Scope.Unknown(name))
	case i == 0:
		err = errRefused.New("an external table cannot lose its column " + recordColumn)
	case slices.Contains(decode[External](p, table.Details).PartitionBy, name):
		err = errRefused.New("an external table cannot lose its partition column " + name)
	case slices.ContainsFunc(table.Columns, readsIt):
		err = errRefused.New("another virtual column reads the column " + name)
	default:
		return i
	}
	p.fail(err.At(written.Span()))
	return -1
}

// ExternalDescription is what SHOW EXTERNAL TABLES tells.
type ExternalDescription struct {
	External
	Stage, Location, FormatName, FormatType string
	// Invalid says why the table cannot be used, or is "".
	Invalid string
}

// DescribeExternalTable describes a table, whether or not it can still be used.
func (pl Planner) DescribeExternalTable(table *catalog.Object) (ExternalDescription, error) {
	p := &planning{Planner: pl}
	d := ExternalDescription{External: decode[External](p, table.Details)}
	if err := p.err(); err != nil {
		return d, err
	}
	place := p.externalPlace(table, d.External)
	d.Stage, d.FormatType = place.Stage, string(p.externalFormat(table, d.External).Type)
	if !place.URL.IsZero() {
		d.Location = place.URL.String() + d.Path
	}
	if named := p.Scope.Catalog.Objects[d.NamedFormat]; named != nil {
		d.FormatName = named.Name.Object
	}
	if err := p.err(); err != nil {
		d.Invalid = err.Error()
	}
	return d, nil
}
