package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/format"
	"copyinto/executor/format/record"
	"copyinto/executor/history"
	"copyinto/executor/load"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
	"copyinto/planner/value/infer"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/variant"
)

var errRepeatedHeader = &diag.Kind{
	Text: "the header of {2} names {1} twice",
	Snowflake: diag.Snowflake{
		Text: "Error with CSV header: duplicated column names \"{1}\" is not allowed in the header\n  File '{2}'",
	},
}

var errHeaderWidth = &diag.Kind{
	Text:      "the header of {3} has {1} fields, and line {4} has {2}",
	Snowflake: diag.Snowflake{Text: "Error with CSV header: header defined {1} columns while data contains {2} columns.\n  File '{3}', line {4}"},
}

var tableFunctions = dialect.Table[map[string]func(*session.Session, session.Request) (*rows.Source, error)]{
	dialect.Snowflake: {
		"INFER_SCHEMA": inferSchema, "DIRECTORY": directory, "EXTERNAL_TABLE_FILES": externalTableFiles,
	},
	dialect.SQLServer: {"FN_LISTEXTENDEDPROPERTY": labelsAt},
}

// stageRelation resolves the table functions over a stage. It returns nil for any other name.
func stageRelation(_ context.Context, s *session.Session, r session.Request) (*rows.Source, error) {
	if function := tableFunctions[s.Scope.Settings.Dialect][r.Name[len(r.Name)-1]]; r.Call && function != nil {
		return function(s, r)
	}
	return nil, nil
}

func inferSchema(s *session.Session, r session.Request) (*rows.Source, error) {
	args, err := history.Bind(r, "LOCATION FILE_FORMAT FILES? IGNORE_CASE? MAX_FILE_COUNT? MAX_RECORDS_PER_FILE? KIND?")
	if err != nil {
		return nil, err
	}
	load, planErr := snowflakePlanner(s).Files(args.Text("LOCATION"), args.Text("FILE_FORMAT"))
	mostFiles, filesErr := args.Count("MAX_FILE_COUNT")
	mostRecords, recordsErr := args.Count("MAX_RECORDS_PER_FILE")
	if err := cmp.Or(planErr, filesErr, recordsErr); err != nil {
		return nil, err
	}
	load.Input.Files, load.Limit = fileNames(args["FILES"]), mostRecords
	// Bytes are BINARY whatever the format says. write_pandas relies on that, as the connector's own tests show.
	load.Format.Parquet.BinaryAsText = false
	columns := snowflake.Columns("COLUMN_NAME TYPE NULLABLE:boolean EXPRESSION FILENAMES ORDER_ID:number")
	return &rows.Source{Columns: columns, Open: func(ctx context.Context) (rows.Cursor, error) {
		i := &inference{
			session: s, load: load, upperCase: args["IGNORE_CASE"].Value.IsTrue(), byName: map[string]*inferred{},
		}
		err := i.run(ctx, mostFiles)
		return rows.Slice(i.rows()), err
	}}, nil
}

// fileNames reads FILES, which is one name or an array of them.
func fileNames(arg session.Argument) []string {
	if arg.Value.IsNull() {
		return nil
	}
	if arg.Type.Kind != value.Array {
		return []string{arg.Value.Text()}
	}
	var names []string
	for _, element := range variant.Elements(arg.Value.Text()) {
		if variant.KindOf(element) == variant.String {
			element = variant.Unquote(element)
		}
		names = append(names, element)
	}
	return names
}

// inference gathers the columns of several files, in order of first appearance.
type inference struct {
	session   *session.Session
	load      *plan.Load
	upperCase bool
	// ragged lets a record be wider or narrower than its header.
	ragged    bool
	columns   []*inferred
	byName    map[string]*inferred
	fileCount int
}

type inferred struct {
	name string
	// position is a delimited column's field in the first file that has it, and texts what it has held.
	position int
	texts    *infer.Column
	declared value.Type
	nullable bool
	files    []string
}

func (i *inference) run(ctx context.Context, mostFiles int64) error {
	listing, err := i.session.Files.List(ctx, i.load.Input)
	if err != nil {
		return err
	}
	if len(listing.Missing) > 0 {
		return wording.Missing(i.load, listing.Missing[0])
	}
	found := listing.Files
	if mostFiles > 0 && int64(len(found)) > mostFiles {
		found = found[:mostFiles]
	}
	i.fileCount = len(found)
	for _, file := range found {
		if err := i.observe(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// column finds or adds a column, and notes that the file has it.
func (i *inference) column(name string, file *files.File) *inferred {
	name = i.fold(name)
	c := i.byName[name]
	if c == nil {
		c = &inferred{name: name}
		i.columns, i.byName[name] = append(i.columns, c), c
	}
	if !c.isIn(file) {
		c.files = append(c.files, file.Name)
	}
	return c
}

// isIn reports whether the file that was observed last has the column.
func (c *inferred) isIn(latest *files.File) bool {
	return len(c.files) > 0 && c.files[len(c.files)-1] == latest.Name
}

// widen makes a column hold what another file has in it too.
func (c *inferred) widen(h record.Heading) {
	c.nullable = c.nullable || h.Nullable
	switch {
	case c.texts != nil:
		c.texts.Merge(h.Texts)
	case h.Texts != nil:
		c.position, c.texts = h.Position, h.Texts
	case c.declared.Kind != value.Unknown:
		c.declared = infer.Common(dialect.Snowflake, c.declared, h.Type)
	default:
		c.declared = h.Type
	}
}

func (c *inferred) sqlType() value.Type {
	if c.texts != nil {
		return c.texts.Type()
	}
	return c.declared
}

// observe gives each file a schema of its own, since the result says which files have each column.
func (i *inference) observe(ctx context.Context, file *files.File) error {
	schema := i.newSchema()
	_, err := schema.Observe(ctx, file, i.load.Limit)
	headings := schema.Headings()
	for _, h := range headings {
		i.column(h.Name, file).widen(h)
	}
	if misfit, ok := errors.AsType[load.WidthError](err); ok {
		line := strconv.FormatInt(misfit.Line, 10)
		return errHeaderWidth.New(strconv.Itoa(len(headings)), strconv.Itoa(misfit.Fields), file.Name, line).
			WithHint("name the quotes with FIELD_OPTIONALLY_ENCLOSED_BY, or add ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE")
	}
	return err
}

func (i *inference) newSchema() record.Schema {
	if i.load.Format.Type.HasDocuments() {
		return format.Of(i.load.Format.Type).NewSchema(i.load)
	}
	return &load.DelimitedSchema{Session: i.session, Plan: i.load, Fields: i.delimitedFields, Ragged: i.ragged}
}

// delimitedFields makes up names where the files have no header.
func (i *inference) delimitedFields(file *files.File, header []string) ([]plan.Field, error) {
	fields := make([]plan.Field, len(header))
	seen := map[string]bool{}
	for n, name := range header {
		if !i.load.Format.Delimited.Header {
			name = "c" + strconv.Itoa(n+1)
		}
		if seen[i.fold(name)] {
			return nil, errRepeatedHeader.New(name, file.Name)
		}
		seen[i.fold(name)] = true
		fields[n] = plan.Field{Position: n + 1, Label: name}
	}
	return fields, nil
}

func (i *inference) fold(name string) string {
	if i.upperCase {
		return strings.ToUpper(name)
	}
	return name
}

func (i *inference) rows() [][]value.Value {
	data := make([][]value.Value, len(i.columns))
	for n, c := range i.columns {
		path := "$1:" + pathKey(c.name)
		if c.texts != nil {
			path = "$" + strconv.Itoa(c.position)
		} else if i.upperCase {
			path = "GET_IGNORE_CASE($1, " + grammar.Quote(dialect.Snowflake, c.name) + ")"
		}
		name := inferredTypeName(c.sqlType())
		data[n] = []value.Value{
			value.OfText(c.name), value.OfText(name), value.OfBool(c.nullable || len(c.files) < i.fileCount),
			value.OfText(path + "::" + name), value.OfText(strings.Join(c.files, ", ")), value.OfInt(int64(n)),
		}
	}
	return data
}

func pathKey(name string) string {
	if upper := strings.ToUpper(name); grammar.QuoteName(dialect.Snowflake, upper) == upper {
		return name
	}
	return grammar.QuoteName(dialect.Snowflake, name)
}

// inferredTypeName spells a type as INFER_SCHEMA does.
func inferredTypeName(t value.Type) string {
	switch t.Kind {
	case value.Decimal:
		return fmt.Sprintf("NUMBER(%d, %d)", t.Precision, t.Scale)
	case value.Float:
		return "REAL"
	case value.Text, value.Unknown:
		return "TEXT"
	}
	return t.Name
}
