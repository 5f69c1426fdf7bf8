package remedy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// carriedOptions mean the same in Fabric's COPY and in its OPENROWSET.
var carriedOptions = []string{"FIELDTERMINATOR", "ROWTERMINATOR", "FIELDQUOTE", "FIRSTROW"}

// readsByRowset reports whether a COPY can give way to OPENROWSET, which takes more options and no credential.
func (c *Case) readsByRowset() bool {
	stmt, ok := c.Stmt.(*grammar.FabricCopy)
	return ok && findOption(stmt.With.All(), "CREDENTIAL") == nil
}

// source is where a script has the records as text.
type source struct {
	// from is a FROM clause, and fields has an expression over it for each field of a record, and one for a surplus.
	from   string
	fields []string
	// shown selects what a listing shows of a record.
	shown string
	// width is an expression for the number of fields, where the source shows it; else "".
	width string
}

// stage writes a script that reads the fields as text, and then filters and converts them in a query.
func (w *writer) stage() *Script {
	columns := w.textColumns()
	var from string
	switch {
	case w.Plan.Statement == plan.OpenRowset || w.readsByRowset():
		from = w.readByRowset(columns)
	case w.script.Form == Split && w.readsBytes():
		from, columns[0].name = w.readAsBytes(), "CAST(BulkColumn AS nvarchar(max))"
	default:
		from = w.readIntoTable(columns)
	}
	if from == "" {
		return nil
	}
	src := source{from: from, shown: "*"}
	for _, column := range columns {
		src.fields = append(src.fields, column.name)
	}
	if w.script.Form == Split {
		src = w.split(src)
	}
	w.writeQuery(src)
	return w.script
}

var (
	stagingTable  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)_text\d*(_\d+)?$`) })
	stagingColumn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(f\d+|line)$`) })
)

// IsStaging reports whether the statement is the part of an earlier fix that reads the fields as text. What they mean
// is for its query to say, so there is nothing to hold its own rows against.
func (s *Subject) IsStaging() bool {
	p := s.Plan
	isOwn := p.Target != nil && p.Target.Temporary && stagingTable().MatchString(p.Target.Name.Object)
	if rowset := RowsetOf(s.Stmt); rowset != nil {
		isOwn = rowset.Alias != nil && rowset.Alias.Text == "fields"
	}
	isOther := func(c plan.Column) bool { return !stagingColumn().MatchString(c.Name) }
	return isOwn && !slices.ContainsFunc(p.Columns, isOther)
}

type textColumn struct{ name, definition, selector string }

// textColumns are those of the staging table or the rowset.
func (w *writer) textColumns() (columns []textColumn) {
	r, text := w.readerOf(w.script.Form), w.textType()
	if !r.IsDelimited() {
		for wanted, s := range r.Spellings {
			column := textColumn{"f" + strconv.Itoa(wanted+1), text, cmp.Or(w.selector(wanted), " '$'")}
			if s.Typed {
				column.definition = types.Spell(s.Type)
			}
			columns = append(columns, column)
		}
		return columns
	}
	if r.Width == 1 && w.Found.Width > 1 {
		return []textColumn{{"line", text, ""}}
	}
	width := r.Width
	if w.hasSurplus() && w.takesAnyWidth() || w.loosensWidth() {
		width++
	}
	for field := range width {
		columns = append(columns, textColumn{"f" + strconv.Itoa(field+1), text, ""})
	}
	return columns
}

func (w *writer) textType() string {
	isReplaced := func(s reading.Spelling) bool {
		return slices.ContainsFunc(s.Clean, func(step reading.Step) bool { return step.Op == reading.Replace })
	}
	switch {
	case !w.isTSQL():
		return "VARCHAR"
	case w.Plan.Format.Delimited.Ragged || w.Plan.Statement != plan.BulkInsert:
		return "varchar(max)"
	case w.script.Form == Split || slices.ContainsFunc(w.Found.Spellings, isReplaced):
		return "nvarchar(max) COLLATE Latin1_General_100_BIN2" // any other overlooks control characters
	}
	return "nvarchar(max)"
}

func define(columns []textColumn) (definitions []string) {
	for _, c := range columns {
		definitions = append(definitions, c.name+" "+c.definition+c.selector)
	}
	return definitions
}

// readByRowset gives the FROM clause, or "" when there can be none.
func (w *writer) readByRowset(columns []textColumn) string {
	if stmt, ok := w.Stmt.(*grammar.FabricCopy); ok {
		w.draft.text = "SELECT * FROM " + w.rowsetOfCopy(stmt) + " AS fields"
	} else {
		w.draft.text = "SELECT * FROM " + w.draft.textOf(rowsetIn(w.Stmt)) + " AS fields"
		w.draft.drop("HEADER_ROW")
	}
	w.draft.setSchema(define(columns))
	if !w.selectFiles() {
		return ""
	}
	w.applyChoices()
	w.script.Reader = w.draft.text
	return strings.TrimPrefix(w.draft.text, "SELECT * FROM ")
}

func (w *writer) rowsetOfCopy(stmt *grammar.FabricCopy) string {
	var paths []string
	for _, path := range stmt.From {
		isBelow := func(file string) bool {
			rest, found := strings.CutPrefix(file, strings.TrimSuffix(path.Value, "/")+"/")
			return found && strings.Contains(rest, "/")
		}
		text := path.Value
		for _, file := range w.Files {
			if isBelow(file.URL) { // a COPY reads the folders within a folder, and a rowset must be told to
				text = strings.TrimSuffix(path.Value, "/") + "/**"
			}
		}
		paths = append(paths, w.literal(text))
	}
	bulk := strings.Join(paths, ", ")
	if len(paths) > 1 {
		bulk = "(" + bulk + ")"
	}
	options := vocabulary.Rowset.FileType(w.Plan.Format.Type)
	for _, o := range stmt.With.All() {
		if slices.Contains(carriedOptions, o.Name) && o.Value != nil {
			options = append(options, vocabulary.Setting{Name: o.Name, Value: w.draft.textOf(o.Value)})
		}
	}
	if limit := w.Plan.Policy.MaxRejects; w.Found.Format.Type != plan.Parquet && limit >= 0 {
		options = append(options, vocabulary.One("MAXERRORS", strconv.FormatInt(limit, 10))...)
	}
	return "OPENROWSET(BULK " + bulk + ", " + vocabulary.Join(options, ", ") + ")"
}

func (w *writer) readAsBytes() string {
	stmt := w.Stmt.(*grammar.BulkInsert)
	options := []string{w.draft.textOf(stmt.From), "SINGLE_BLOB"}
	if source := findOption(stmt.With.All(), "DATA_SOURCE"); source != nil {
		options = append(options, w.draft.textOf(source))
	}
	from := "OPENROWSET(BULK " + strings.Join(options, ", ") + ") AS whole"
	w.script.Reader = "SELECT * FROM " + from
	return from
}

// readIntoTable gives the staging table's name, or "" when the statement cannot load it.
func (w *writer) readIntoTable(columns []textColumn) string {
	name, create := strings.TrimLeft(w.Plan.Target.Name.Object, "#@"), "CREATE TABLE "
	if w.isTSQL() {
		name = "#" + name + "_text"
	} else {
		name, create = name+"_TEXT", "CREATE OR REPLACE TEMPORARY TABLE "
	}
	name += w.StagingSuffix
	if w.Partial { // T-SQL refuses a batch that makes one #table twice
		name += "_" + strconv.Itoa(w.Number)
	}
	name = w.Scope.Identifier(name)
	if stmt, ok := w.Stmt.(*grammar.CopyInto); ok {
		w.unwrapStage(stmt)
	}
	w.draft.setTarget(name, nil)
	w.draft.drop("KEEPIDENTITY", "IDENTITY_INSERT", "ORDER")
	if !w.selectFiles() {
		return ""
	}
	w.applyChoices()
	w.script.Setup = create + name + " (" + strings.Join(define(columns), ", ") + ")"
	w.script.Reader, w.script.Before = w.draft.text, []string{w.script.Setup, w.draft.text}
	w.script.After = []string{"DROP TABLE " + name}
	return name
}

// unwrapStage leaves a COPY with its location and its format, neither of which may then depend on its table.
func (w *writer) unwrapStage(stmt *grammar.CopyInto) {
	d := w.draft
	switch {
	case stmt.Query != nil:
		var location string
		grammar.Walk(stmt.Query, func(node grammar.Node) bool {
			if staged, ok := node.(*grammar.StagedFiles); ok {
				location = d.textOf(staged.Location)
			}
			return true
		})
		span := stmt.Query.Span()
		start := strings.LastIndexByte(d.text[:span.Start], '(')
		end := span.End + strings.IndexByte(d.text[span.End:], ')')
		d.splice(diag.Span{Start: start, End: end + 1}, location)
	case stmt.From == nil:
		table := d.textOf(stmt.Table)
		d.setTarget("", nil)
		d.insert(stmt.Table.Span().End, " FROM @%"+table)
	}
	if written := writtenFormat(w.Plan); written != nil && findOption(stmt.Options, "FILE_FORMAT") == nil {
		d.writeOutFormat(written)
	}
	w.dropMatching()
}

// writeQuery finishes the script with what moves the rows from a source to their table.
func (w *writer) writeQuery(src source) {
	s := w.script
	s.Selected = w.fed()
	if w.Plan.Target == nil { // the rest of the user's query may name any of them
		s.Selected = nil
		for wanted := range w.Want.Columns {
			s.Selected = append(s.Selected, wanted)
		}
	}
	var texts, strict, lenient, sound, soundInSource []string
	for _, wanted := range s.Selected {
		field := w.fieldOf(wanted, src)
		cleaned, name := w.clean(wanted, field), w.name(wanted)
		texts = append(texts, cleaned+" AS "+name)
		guards := w.guards(wanted, name)
		strict = append(strict, w.converted(wanted, name, false))
		lenient = append(lenient, w.converted(wanted, name, guards != nil))
		sound = append(sound, guards...)
		soundInSource = append(soundInSource, w.guards(wanted, cleaned)...)
		if w.Found.Spellings[wanted].Respells() {
			s.Expressions[wanted] = w.conversion(wanted).write(name, false)
		} else if cleaned != field {
			s.Expressions[wanted] = w.clean(wanted, name)
		}
	}
	asides, misfits := w.asideTests(src), w.misfitTests(src)
	inner := func(where []string) string {
		return "FROM (\n  SELECT " + joinWrapped(texts, "  ") + "\n  FROM " + src.from +
			whereClause(where, "\n  ") + "\n) AS texts"
	}
	query := func(items, where []string) string {
		return "SELECT " + joinWrapped(items, "") + "\n" +
			inner(slices.Concat(asides, misfits)) + whereClause(where, "\n")
	}
	s.Query = query(lenient, sound)
	s.Strict = sound != nil && !w.Tolerates(w.Census.Bad)
	final := s.Query
	if s.Strict {
		final, soundInSource = query(strict, nil), nil
	}
	if kept := slices.Concat(misfits, soundInSource); kept != nil {
		badRows := "FROM " + src.from + whereClause(append(asides, negate(kept)), "\n")
		w.accountFor(src, badRows, sound != nil || w.hasMisfits(src))
	}
	w.finish(final)
}

// finish puts the query in the user's statement.
func (w *writer) finish(query string) {
	s := w.script
	s.Placement = "a query that picks the fields"
	if w.Plan.Target == nil {
		d, ref := w.Case.draft(w.Text), RowsetOf(w.Stmt)
		alias := strings.Join(when(ref.Alias == nil, " AS r"), "")
		d.splice(ref.Source.(*grammar.OpenRowset).Span(), "(\n"+query+"\n)"+alias)
		s.Statement = d.text
		return
	}
	table := w.Scope.Spell(w.Plan.Target.NameIn(w.Plan.Dialect))
	s.Statement = "INSERT INTO " + table + " (" + strings.Join(w.names(s.Selected), ", ") + ")\n" + query
	isIdentity := func(wanted int) bool { return w.columns[wanted] == w.Plan.Target.IdentityColumn() }
	if w.isTSQL() && slices.ContainsFunc(s.Selected, isIdentity) {
		s.KeepsIdentity = w.Plan.Target
		s.identitySwitch = "SET IDENTITY_INSERT " + table
	}
}

func negate(tests []string) string {
	if len(tests) == 1 && strings.HasPrefix(tests[0], "(") {
		return "NOT " + tests[0]
	}
	return "NOT (" + strings.Join(tests, " AND ") + ")"
}

func whereClause(tests []string, newline string) string {
	if tests == nil {
		return ""
	}
	return newline + "WHERE " + strings.Join(tests, newline+"  AND ")
}

func (w *writer) fieldOf(wanted int, src source) string {
	switch field := w.Found.Spellings[wanted].Field; {
	case field < 0:
		return "CAST(NULL AS varchar(1))"
	case field < len(src.fields):
		return w.cut(wanted, src.fields[0], src.fields[field])
	}
	return w.cut(wanted, src.fields[0], "")
}

// converted is a column's value in the outer query, whose name is that of its text.
func (w *writer) converted(wanted int, name string, try bool) string {
	c, text := &w.Want.Columns[wanted], name
	if s := &w.Found.Spellings[wanted]; s.Type.Kind != value.Text && !s.Typed {
		text = w.conversion(wanted).write(name, try || c.Lenient)
	}
	if fallback := w.fallback(wanted); fallback != "" {
		text = fmt.Sprintf("CASE WHEN %s IS NULL THEN %s ELSE %s END", name, fallback, text)
	}
	if w.Plan.Target == nil && text != name {
		return text + " AS " + name
	}
	return text
}

// fallback is what the user's statement gives a column in place of NULL; "" for nothing.
func (w *writer) fallback(wanted int) string {
	column := w.columns[wanted]
	if !w.Plan.Columns[column].DefaultWhenNull {
		return ""
	}
	if stmt, ok := w.Stmt.(*grammar.FabricCopy); ok {
		return strings.TrimPrefix(w.listedDefault(stmt, wanted), " DEFAULT ")
	}
	return cmp.Or(w.Plan.Target.Columns[column].Default, "''")
}
