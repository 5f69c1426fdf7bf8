package autoload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/format"
	"copyinto/executor/format/sniff"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
)

// nameColumns gives a new table a column for each field, under names that need no quotes where they can.
func (j *job) nameColumns(fields []*field) {
	taken := map[string]bool{}
	for i, f := range fields {
		base := diag.Clip(strings.Join(strings.Fields(f.column), " "), 100)
		if base == "" {
			base = fmt.Sprintf("c%d", i+1)
		}
		name := base
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[strings.ToLower(name)] = true
		f.column = j.s.Scope.Fold(name, strings.ContainsFunc(name, needsQuotes))
	}
	j.fields, j.feeds = fields, fields
}

func needsQuotes(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// writable lists the columns of an existing table that take values.
func (j *job) writable() []catalog.Column {
	if j.creating {
		return nil
	}
	isDerived := func(c catalog.Column) bool { return c.Computed != "" || c.Generated }
	return slices.DeleteFunc(slices.Clone(j.table.Columns), isDerived)
}

var (
	warnNoColumn = &diag.Kind{Text: "{2} has no column for {1}, which is not loaded"}
	warnNoField  = &diag.Kind{Text: "the file has no {1}, so that is left to its default"}
)

// match pairs an existing table's columns with fields: by name if any name matches, else by position.
func (j *job) match(available []*field) {
	columns := j.writable()
	names := make([]string, len(available))
	for i, f := range available {
		names[i] = f.column
	}
	isNamed := func(c catalog.Column) bool { return sniff.FindName(names, c.Name) >= 0 }
	byName := j.layout == nil || slices.ContainsFunc(columns, isNamed)
	if !byName {
		available = j.byPosition(available, &columns)
	}
	j.feeds = make([]*field, len(j.table.Columns))
	var unfed []string
	for i, column := range columns {
		if byName {
			i = sniff.FindName(names, column.Name)
		}
		var f *field
		switch {
		case i >= 0 && !slices.Contains(j.fields, available[i]):
			f = available[i]
		case column.Identity != nil:
			continue
		case j.layout == nil && !format.Of(j.format.Type).Declares:
			f = &field{name: column.Name} // it may appear beyond the sample
		default:
			unfed = append(unfed, column.Name)
			continue
		}
		f.column, f.declared = column.Name, &column.Type
		j.fields, j.feeds[j.table.Column(j.table.Dialect, column.Name)] = append(j.fields, f), f
	}
	var unused []string
	for _, f := range available {
		if !slices.Contains(j.fields, f) {
			unused = append(unused, f.label())
			j.omitted = append(j.omitted, f.omission())
		}
	}
	if len(unused) > 0 {
		j.s.Scope.Warn(warnNoColumn.New(strings.Join(unused, ", "), j.Table))
	}
	if len(unfed) > 0 {
		j.s.Scope.Warn(warnNoField.New(strings.Join(unfed, ", ")))
	}
}

func (f *field) label() string {
	if f.column == "" {
		return fmt.Sprintf("field %d", f.position)
	}
	return strconv.Quote(f.column)
}

// omission identifies the field as its label does, since another file may have something else in a named field's place.
func (f *field) omission() plan.Field {
	if f.column == "" {
		return plan.Field{Position: f.position}
	}
	return plan.Field{Name: f.column}
}

// byPosition gives a field for each column. A file of any other width is rejected row by row.
func (j *job) byPosition(available []*field, columns *[]catalog.Column) []*field {
	if len(available) == len(*columns)-1 {
		*columns = slices.DeleteFunc(*columns, func(c catalog.Column) bool { return c.Identity != nil })
	}
	if len(available) != len(*columns) {
		j.format.Delimited.Width, available = len(*columns), nil
		for i := range *columns {
			available = append(available, &field{position: i + 1})
		}
	}
	for _, f := range available {
		f.name = ""
	}
	j.positional = true
	return available
}
