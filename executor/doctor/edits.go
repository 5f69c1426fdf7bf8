package doctor

import (
	"slices"
	"strings"

	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

func findOption(options []*grammar.Option, name string) *grammar.Option {
	if i := slices.IndexFunc(options, func(o *grammar.Option) bool { return o.Name == name }); i >= 0 {
		return options[i]
	}
	return nil
}

func spell(name, setting string) string {
	return vocabulary.Setting{Name: name, Value: setting}.String()
}

// put replaces an option in a list, or adds it at end after the separator.
func (d *draft) put(options []*grammar.Option, name, setting string, end int, separator string) {
	if existing := findOption(options, name); existing != nil {
		d.splice(existing.Span(), spell(name, setting))
		return
	}
	if n := len(options); n > 0 {
		end = options[n-1].Span().End
		// In a list with an option on each line, the new one gets a line too.
		before := d.text[:options[n-1].Span().Start]
		if indent := before[len(strings.TrimRight(before, " \t\r\n")):]; strings.Contains(indent, "\n") {
			separator = strings.TrimSpace(separator) + indent[strings.LastIndexByte(indent, '\n'):]
		}
	}
	d.insert(end, separator+spell(name, setting))
}

// endBefore is where a statement's own options end.
func endBefore(stmt grammar.Statement, text string, redirect *grammar.Redirect) int {
	if redirect == nil {
		return stmt.Span().End
	}
	return len(strings.TrimRight(text[:redirect.Span().Start], " \t\r\n"))
}

func (d *draft) putInWith(
	stmt grammar.Statement, with *grammar.OptionList, redirect *grammar.Redirect, name, setting string,
) {
	switch {
	case with == nil:
		d.insert(endBefore(stmt, d.text, redirect), " WITH ("+spell(name, setting)+")")
	case len(with.Items) == 0:
		d.splice(with.Span(), "("+spell(name, setting)+")")
	default:
		d.put(with.Items, name, setting, 0, ", ")
	}
}

// setOption sets one of the statement's own options; setting is "" for a bare name.
func setOption(name, setting string) edit {
	return func(d *draft, stmt grammar.Statement) {
		switch stmt := stmt.(type) {
		case *grammar.CopyInto:
			d.put(stmt.Options, name, setting, endBefore(stmt, d.text, stmt.Redirect), " ")
		case *grammar.BulkInsert:
			d.putInWith(stmt, stmt.With, stmt.Redirect, name, setting)
		case *grammar.FabricCopy:
			d.putInWith(stmt, stmt.With, stmt.Redirect, name, setting)
		default:
			rowset := RowsetOf(stmt).Source.(*grammar.OpenRowset)
			d.put(rowset.Options, name, setting, rowset.Paths[len(rowset.Paths)-1].Span().End, ", ")
		}
	}
}

// dropOption removes an option of a BULK INSERT that is not its last.
func dropOption(name string) edit {
	return func(d *draft, stmt grammar.Statement) {
		options := stmt.(*grammar.BulkInsert).With.All()
		if i := slices.Index(options, findOption(options, name)); i >= 0 && i+1 < len(options) {
			d.splice(diag.Span{Start: options[i].Span().Start, End: options[i+1].Span().Start}, "")
		}
	}
}

// RowsetOf finds a statement's first OPENROWSET, or gives nil.
func RowsetOf(stmt grammar.Statement) (found *grammar.TableRef) {
	grammar.Walk(stmt, func(node grammar.Node) bool {
		if ref, ok := node.(*grammar.TableRef); ok && found == nil {
			if _, ok := ref.Source.(*grammar.OpenRowset); ok {
				found = ref
			}
		}
		return found == nil
	})
	return found
}

// setFormat sets an option of a Snowflake file format, where that format is defined.
func setFormat(name, setting string) edit {
	return func(d *draft, stmt grammar.Statement) {
		copyInto := stmt.(*grammar.CopyInto)
		format := formatOption(copyInto)
		if format == nil {
			isReplaced := func(o string) bool { return strings.HasPrefix(o, name+" = ") }
			kept := slices.DeleteFunc(slices.Clone(d.inherited), isReplaced)
			setOption("FILE_FORMAT", "("+strings.Join(append(kept, spell(name, setting)), " ")+")")(d, stmt)
			return
		}
		named := format.Value
		if inList := findOption(format.Value.Items, "FORMAT_NAME"); inList != nil {
			named = inList.Value
		}
		if named.Kind == grammar.ListValue || findOption(format.Value.Items, name) != nil {
			d.put(format.Value.Items, name, setting, format.Value.Span().End-1, " ")
			return
		}
		alter := "ALTER FILE FORMAT " + formatName(named) + " SET"
		last := len(d.prelude) - 1
		if last < 0 || !strings.HasPrefix(d.prelude[last], alter) || strings.Contains(d.prelude[last], " "+name+" = ") {
			d.prelude = append(d.prelude, alter)
		}
		d.prelude[len(d.prelude)-1] += " " + spell(name, setting)
	}
}

func formatName(v *grammar.Value) string {
	if v.Kind == grammar.StringValue {
		return v.Text
	}
	return v.Raw
}

// formatOption finds FILE_FORMAT among a COPY's options, or else beside the stage in its SELECT.
func formatOption(stmt *grammar.CopyInto) *grammar.Option {
	found := findOption(stmt.Options, "FILE_FORMAT")
	grammar.Walk(stmt, func(node grammar.Node) bool {
		if files, ok := node.(*grammar.StagedFiles); ok && found == nil {
			found = findOption(files.Options.All(), "FILE_FORMAT")
		}
		return found == nil
	})
	if found != nil && found.Value == nil {
		return nil
	}
	return found
}

// inheritedFormat lists the format options that someone wrote. A plan has them last, from TYPE on.
func inheritedFormat(p *plan.Load) []string {
	var written []string
	start := slices.IndexFunc(p.Options, func(o plan.Option) bool { return o.Name == "TYPE" })
	for _, o := range p.Options[max(start, 0):] {
		if start >= 0 && o.Written && o.Name != "FORMAT_NAME" {
			written = append(written, spell(o.Name, o.Value))
		}
	}
	return written
}

// before adds a statement to the prelude.
func before(statement string) edit {
	return func(d *draft, _ grammar.Statement) { d.prelude = append(d.prelude, statement) }
}

// setColumns gives a COPY a list of columns, in place of any that it has.
func setColumns(columns []string) edit {
	return func(d *draft, stmt grammar.Statement) {
		var table, last grammar.Node
		switch stmt := stmt.(type) {
		case *grammar.CopyInto:
			table = stmt.Table
			if len(stmt.Columns) > 0 {
				last = stmt.Columns[len(stmt.Columns)-1]
			}
		case *grammar.FabricCopy:
			table = stmt.Table
			if len(stmt.Columns) > 0 {
				last = stmt.Columns[len(stmt.Columns)-1]
			}
		}
		span := diag.Span{Start: table.Span().End, End: table.Span().End}
		if last != nil {
			span.End = last.Span().End + strings.IndexByte(d.text[last.Span().End:], ')') + 1
		}
		d.splice(span, " ("+strings.Join(columns, ", ")+")")
	}
}

// throughView points a BULK INSERT, which has no list of columns, at a view that has them in the file's order.
func throughView(view string, columns []string) edit {
	return func(d *draft, stmt grammar.Statement) {
		table := stmt.(*grammar.BulkInsert).Table
		query := "SELECT " + strings.Join(columns, ", ") + " FROM " + d.textOf(table)
		d.prelude = append(d.prelude, "CREATE OR ALTER VIEW "+view+" AS "+query)
		d.splice(table.Span(), view)
	}
}

// narrowTo makes a Fabric COPY read only the files that a wildcard matches in its folder.
func narrowTo(wildcard string) edit {
	return func(d *draft, stmt grammar.Statement) {
		if from := stmt.(*grammar.FabricCopy).From; len(from) == 1 && !strings.ContainsAny(from[0].Value, "?") {
			d.splice(from[0].Span(), grammar.Quote(d.dialect, strings.TrimRight(from[0].Value, "/*")+"/"+wildcard))
		}
	}
}
