package doctor

import (
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value/types"
)

// fieldOf is the place in the record, from 0, of the field that a column takes as it is; -1 when there is none.
func (e *evidence) fieldOf(column int) int {
	slot, ok := e.plan.Columns[column].Value.(*expr.Slot)
	if !ok || e.plan.Fields[slot.Index].Name != "" || e.plan.Fields[slot.Index].Metadata != 0 {
		return -1
	}
	return e.plan.Fields[slot.Index].Position - 1
}

// aliases are the names that a transforming COPY gives its values, when it names them all.
func (e *evidence) aliases() []string {
	stmt, _ := e.stmt.(*grammar.CopyInto)
	if stmt == nil || stmt.Query == nil || len(stmt.Columns) > 0 {
		return nil
	}
	var names []string
	for _, item := range stmt.Query.Body.(*grammar.Select).Items {
		if item.Alias == nil {
			return nil
		}
		names = append(names, item.Alias.Text)
	}
	return names
}

// misplacedColumns finds the columns that the header, or the aliases, name in a place that another column reads.
func misplacedColumns(e *evidence) []string {
	names, placeOf := e.aliases(), func(column int) int { return column }
	if stmt, _ := e.stmt.(*grammar.CopyInto); names == nil && e.layout != nil && (stmt == nil || stmt.Query == nil) {
		names, placeOf = e.layout.Header, e.fieldOf
	}
	var misplaced []string
	for i, column := range e.plan.Columns {
		if named, read := sniff.FindName(names, column.Name), placeOf(i); named >= 0 && read >= 0 && named != read {
			misplaced = append(misplaced, column.Name)
		}
	}
	return misplaced
}

const otherOrderCause = "the file has its columns in another order than the table"

// otherColumns maps a file whose columns are not the table's, in the table's order.
func otherColumns(c *clues) []remedy {
	switch {
	case c.plan == nil || len(c.reordered)+len(c.otherSeparator) > 0:
		return nil
	case c.plan.Target == nil && len(c.misplaced) > 0:
		return []remedy{c.option(otherOrderCause, vocabulary.One("HEADER_ROW", "TRUE"))}
	case c.plan.Target == nil:
		return nil
	}
	if aliases := c.aliases(); aliases != nil && len(c.misplaced) > 0 {
		return []remedy{c.listColumns("the SELECT's values go to columns by position, whatever their aliases", aliases)}
	}
	if stmt := c.copyInto(); !c.isDelimited() || stmt != nil && stmt.Query != nil || c.plan.Format.Delimited.Header {
		return nil
	}
	table, header := c.plan.Target, c.layout.Header
	endsWithSeparator := len(header) == len(table.Columns)+1 && header[len(header)-1] == "" && len(c.misplaced) == 0
	isInHeader := func(name string) bool { return sniff.FindName(header, name) >= 0 }
	if endsWithSeparator || !slices.ContainsFunc(table.ColumnNames(), isInHeader) {
		return c.otherWidth(table)
	}
	var absent, added []string
	for _, name := range table.ColumnNames() {
		if sniff.FindName(header, name) < 0 {
			absent = append(absent, name)
		}
	}
	for i, name := range header {
		if c.columnFor(header, i) == nil {
			added = append(added, strings.TrimSpace(name))
		}
	}
	var causes []string
	isRenamed := len(added) > 0 && len(absent) > 0 && len(c.misplaced) == 0 && len(header) == len(table.Columns)
	switch {
	case isRenamed, slices.Contains(added, ""):
		return nil // other names for the same columns
	case len(added) > 0:
		causes = append(causes, "the table lacks the file's "+listOf(added))
	case len(absent) == 0 && len(c.misplaced) > 0:
		causes = append(causes, otherOrderCause)
	}
	if len(absent) > 0 {
		causes = append(causes, "the file has no field for "+listOf(absent))
	}
	if causes == nil {
		return nil
	}
	return []remedy{c.listColumns(strings.Join(causes, ", and "), header)}
}

// otherWidth maps a file that does not name its fields, when most of its records have another width than the table.
func (c *clues) otherWidth(table *catalog.Table) []remedy {
	names, width, identity := table.ColumnNames(), c.layout.Width, table.IdentityColumn()
	hasSurplus := c.saw(fault.SurplusJoined) != nil || c.saw(fault.SurplusDropped) != nil
	differs := c.mostRowsHave(fault.ColumnCount) || hasSurplus
	fillsLast := func(row []string) bool { return row[width-1] != "" }
	cause := fmt.Sprintf("the records have %d fields and the table has %d columns", width, len(names))
	switch {
	case c.layout.HasWidth(len(names)):
		return nil // some records fit the table, so the others are damaged
	case identity >= 0 && width == len(names)-1:
		cause = "the file has no field for the identity column " + names[identity]
		names = slices.Delete(names, identity, identity+1)
	case !differs || width == len(names) || width == 1:
		return nil
	case width < len(names):
		cause, names = cause+"; the fix takes them to be its first", names[:width]
	case width == len(names)+1 && !slices.ContainsFunc(c.layout.Rows, fillsLast):
		cause += "; the last is empty, as when each line ends with a separator"
	}
	for len(names) < width {
		names = append(names, fmt.Sprintf("field_%d", len(names)+1))
	}
	return []remedy{c.listColumns(cause, names)}
}

// columnFor is the table's column that names[i] stands for, or nil.
func (c *clues) columnFor(names []string, i int) *catalog.Column {
	for n, column := range c.plan.Target.Columns {
		if sniff.FindName(names, column.Name) == i {
			return &c.plan.Target.Columns[n]
		}
	}
	return nil
}

// listColumns makes the statement load these columns in this order, and adds to the table those that it lacks.
func (c *clues) listColumns(cause string, names []string) remedy {
	table, f := c.plan.Target, &fix{cause: cause}
	var columns []string
	for i, name := range names {
		if column := c.columnFor(names, i); column != nil {
			columns = append(columns, c.scope.Identifier(column.Name))
			continue
		}
		name = strings.TrimSpace(name)
		columns = append(columns, c.scope.Identifier(c.scope.Fold(name, strings.ContainsAny(name, " -./"))))
		text := types.Spell(types.Of(table.Dialect).Text)
		alter := fmt.Sprintf("ALTER TABLE %s ADD %s %s", c.scope.Spell(table.Name), columns[i], text)
		f.altersTable = true
		f.edits = append(f.edits, before(alter))
	}
	isListedAs := func(name, listed string) bool { return c.scope.Identifier(name) == listed }
	if n := len(table.Columns); len(columns) > n && slices.EqualFunc(table.ColumnNames(), columns[:n], isListedAs) {
		f.change = "add " + listOf(columns[n:]) + " to the table"
		return remedy{f}
	}
	f.change = "the column list (" + strings.Join(columns, ", ") + ")"
	switch c.stmt.(type) {
	case *grammar.BulkInsert:
		view := table.Name
		if strings.HasPrefix(view.Object, "#") {
			return nil // SQL Server allows no view of a temporary table
		}
		view.Object += "_in_file_order"
		f.change = "a view of (" + strings.Join(columns, ", ") + ") as the target"
		f.edits = append(f.edits, throughView(c.scope.Spell(view), columns))
	default:
		f.edits = append(f.edits, setColumns(columns))
	}
	return remedy{f}
}
