package snowflake

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/value/convert"
)

// metadataFields are the METADATA$ columns.
var metadataFields = map[string]plan.Field{
	"METADATA$FILENAME":           {Metadata: plan.FileName, Type: snowflakeTypes.Text},
	"METADATA$FILE_ROW_NUMBER":    {Metadata: plan.FileRowNumber, Type: snowflakeTypes.Count},
	"METADATA$FILE_CONTENT_KEY":   {Metadata: plan.FileContentKey, Type: snowflakeTypes.Text},
	"METADATA$FILE_LAST_MODIFIED": {Metadata: plan.FileLastModified, Type: snowflakeTypes.Timestamp},
	"METADATA$START_SCAN_TIME":    {Metadata: plan.ScanStartTime, Type: snowflakeTypes.Instant},
}

// mapColumns says where each of the table's columns gets its value.
func (c *copying) mapColumns() {
	for _, column := range c.load.Target.Columns {
		c.load.Columns = append(c.load.Columns, plan.Column{Name: column.Name, Type: column.Type})
	}
	targets := c.targets()
	switch {
	case c.err() != nil:
	case c.transform != nil:
		c.mapSelect(targets)
	case c.matchesByName():
		c.mapByName(targets)
	default:
		c.mapByPosition(targets)
	}
}

// targets are the columns that the statement fills, in its order.
func (c *copying) targets() []*plan.Column {
	var targets []*plan.Column
	for _, name := range c.stmt.Columns {
		column := c.column(c.Scope.Ident(name), name.Span())
		if column != nil && slices.Contains(targets, column) {
			c.fail(errColumnRepeat.New(column.Name).At(name.Span()))
		}
		targets = append(targets, column)
	}
	for i, column := range c.load.Target.Columns {
		if c.stmt.Columns == nil && !column.IsDerived() {
			targets = append(targets, &c.load.Columns[i])
		}
	}
	return targets
}

func (c *copying) column(name string, at diag.Span) *plan.Column {
	table := c.load.Target
	if i := table.Column(dialect.Snowflake, name); i >= 0 && !table.Columns[i].IsDerived() {
		return &c.load.Columns[i]
	}
	var names []string
	for _, column := range table.Columns {
		if !column.IsDerived() {
			names = append(names, c.Scope.Identifier(column.Name))
		}
	}
	c.fail(errNoColumn.New(c.Scope.Unknown(name)).At(at).WithHint(diag.DidYouMean(name, names)))
	return nil
}

// slot reads a field, which is added to the load unless it is there already.
func (c *copying) slot(field plan.Field) *expr.Slot {
	index := slices.Index(c.load.Fields, field)
	if index < 0 {
		index = len(c.load.Fields)
		c.load.Fields = append(c.load.Fields, field)
	}
	return &expr.Slot{T: field.Type, Index: index}
}

func (c *copying) assign(column *plan.Column, e expr.Expr, at diag.Span) {
	var err error
	column.Value, err = expr.Convert(e, column.Type, convert.Assign, c.load.Settings)
	c.failAt(err, at)
	if cast, ok := column.Value.(*expr.Cast); ok && cast.Caster.NoOp {
		if slot, bare := cast.Arg.(*expr.Slot); bare {
			column.Value = &expr.Slot{T: column.Type, Index: slot.Index} // the pipeline's fast path
		}
	}
}

const xmlColumnsHint = `pick the values in a SELECT, as in FROM (SELECT XMLGET($1, 'id'):"$", ... FROM @stage)`

func (c *copying) mapByPosition(targets []*plan.Column) {
	if c.format.Type != plan.Delimited && (len(targets) != 1 || !targets[0].Type.Kind.IsSemiStructured()) {
		hint := "add MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
		if c.format.Type == plan.XML {
			hint = xmlColumnsHint
		}
		c.fail(errOneVariant.New(string(c.format.Type)).At(c.stmt.Table.Span()).WithHint(hint))
		return
	}
	for i, column := range targets {
		column.Value = c.slot(plan.Field{Position: i + 1, Type: column.Type})
	}
	c.load.Format.Delimited.Width = len(targets)
	c.load.Format.Delimited.Ragged = c.format.anyWidth || c.stmt.Columns != nil
}

func (c *copying) mapByName(targets []*plan.Column) {
	for _, entry := range c.metadata {
		field, known := metadataFields[strings.ToUpper(entry.Value.Text)]
		name, err := grammar.ParseName(dialect.Snowflake, c.Scope.Source.Text[entry.Span.Start:entry.Span.End])
		if !known || err != nil {
			c.fail(errBadValue.New("INCLUDE_METADATA", "", entry.Value.Written, "column = METADATA$... pairs").
				At(entry.Span))
		} else if column := c.column(c.Scope.Ident(name.Last()), entry.Span); column != nil {
			c.assign(column, c.slot(field), entry.Span)
		}
	}
	for _, column := range targets {
		if column.Value == nil {
			field := plan.Field{Name: column.Name, IgnoreCase: c.ignoresCase(), Type: column.Type}
			column.Value = c.slot(field)
		}
	}
	c.load.Format.Delimited.Width, c.load.Format.Delimited.Ragged = plan.HeaderWidth, c.format.anyWidth
}

// Evolved gives the load for its table once that has gained columns, which are matched by name as the others are.
func (c *Copy) Evolved(table *catalog.Table) *plan.Load {
	load := *c.Load
	load.Target, load.Fields, load.Columns = table, slices.Clone(load.Fields), slices.Clone(load.Columns)
	for _, added := range table.Columns[len(load.Columns):] {
		slot := &expr.Slot{T: added.Type, Index: len(load.Fields)}
		load.Fields = append(load.Fields, plan.Field{Name: added.Name, IgnoreCase: c.IgnoreCase, Type: added.Type})
		load.Columns = append(load.Columns, plan.Column{Name: added.Name, Type: added.Type, Value: slot})
	}
	return &load
}
