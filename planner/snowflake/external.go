package snowflake

import (
	"regexp"
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// External is what the catalog keeps of an external table besides its columns.
type External struct {
	// Stage and NamedFormat are catalog IDs, since Snowflake's table follows a rename and breaks at a replacement.
	// Stage is 0 for a stage that only a mount stands for.
	Stage       int64 `json:",omitempty"`
	NamedFormat int64 `json:",omitempty"`
	StageName   catalog.Name
	// Path is a folder of the stage, with its slash.
	Path    string `json:",omitempty"`
	Pattern string `json:",omitempty"`
	// Format is the format's options, as a statement would write them.
	Format      string   `json:",omitempty"`
	PartitionBy []string `json:",omitempty"`
	// UserPartitions is set where files are registered by ADD PARTITION only.
	UserPartitions bool `json:",omitempty"`
	AutoRefresh    bool `json:",omitempty"`
}

// externalTable is an external table that is being defined.
type externalTable struct {
	External
	refreshOnCreate bool
	comment         string
}

// recordColumn is the first column of every external table.
const recordColumn = "VALUE"

const noEvents = "no event arrives; catching up registers the files"

var (
	errExternalOption = refusal("an external table needs {1}", 2029, "42601", "\nMissing option(s): [{1}]")
	errInternalStage  = refusal("an external table needs an external stage, and {1} is internal", 0, "",
		"\nCannot use internal stage {1} as the location for an external table.")
	errNotVirtual = refusal("column {1} of an external table needs AS and an expression", 0, "",
		"\nExternal table column {1} must have a defining expression.")
	errVirtualType = refusal("column {1} is declared {2}, and its expression gives {3}", 0, "",
		"\nData type of virtual column does not match the data type of its expression for column '{1}'. "+
			"Expected {2}, found {3}.")
	errPartitionColumn = refusal("partition column {1} may read nothing but {2}", 0, "",
		"\nDefining expression for partition column {1} is invalid.")
	errMarkedInvalid = &diag.Kind{
		Text:      "external table {1} cannot be used, since its {3} was dropped or replaced",
		Snowflake: diag.Snowflake{Code: 91093, State: "55000", Text: "External table {1} marked invalid. {2} dropped."},
	}
)

var autoRefreshOption = flag("AUTO_REFRESH", "TRUE", "Catching up registers new, changed and deleted files",
	func(t *externalTable, on bool) { t.AutoRefresh = on })

var externalOptions = option.Table[externalTable]{
	Owner: "an external table", Errors: copyErrors, Entries: []option.Entry[externalTable]{
		{Name: "LOCATION", Takes: option.Name, Doc: "An external stage, and a folder in it"},
		{Name: "FILE_FORMAT", Takes: fileFormatShape, Doc: "Required. The stage's format does not apply"},
		patternOption(func(t *externalTable) *string { return &t.Pattern }),
		flag("REFRESH_ON_CREATE", "TRUE", "Registers the files that are there",
			func(t *externalTable, on bool) { t.refreshOnCreate = on }),
		autoRefreshOption,
		{
			Name:  "PARTITION_TYPE",
			Takes: option.Choice("USER_SPECIFIED"),
			Doc:   "Files are registered by `ADD PARTITION` only",
			Apply: func(t *externalTable, _ option.Value) { t.UserPartitions = true },
		},
		{
			Name:  "COMMENT",
			Takes: option.Text,
			Doc:   "Shown by SHOW EXTERNAL TABLES",
			Apply: func(t *externalTable, v option.Value) { t.comment = v.Text },
		},
		{Name: "INTEGRATION", Takes: option.Name, NoEffect: noEvents},
		{Name: "AWS_SNS_TOPIC", Takes: option.Text, NoEffect: noEvents},
	},
}

// TemplateColumn is a column that USING TEMPLATE describes.
type TemplateColumn struct {
	*grammar.ColumnDef
	// Expression reads the column from a staged file, as INFER_SCHEMA writes it.
	Expression string
}

// CreateExternalTable describes an external table, and reports whether its files are to be registered at once.
func (pl Planner) CreateExternalTable(
	stmt *grammar.CreateExternalTable, template []TemplateColumn,
) (*catalog.Object, bool, error) {
	p := &planning{Planner: pl}
	object, refresh := p.createExternalTable(stmt, template...)
	return object, refresh, p.err()
}

func (p *planning) createExternalTable(
	stmt *grammar.CreateExternalTable, template ...TemplateColumn,
) (*catalog.Object, bool) {
	settings := p.settings(stmt.Options.Items)
	if given, ok := option.Find(settings, "TABLE_FORMAT"); ok {
		p.fail(diag.NotSupported.New("an external table over Delta Lake").At(given.Span))
	}
	var t externalTable
	options := apply(p, &externalOptions, &t, without(settings, "TABLE_FORMAT"))
	for _, name := range []string{"LOCATION", "FILE_FORMAT"} {
		if !options.Has(name) && p.err() == nil {
			p.fail(errExternalOption.New(name).At(stmt.Name.Span()))
		}
	}
	if given, ok := options.Given("LOCATION"); ok {
		p.locate(&t.External, given.Value)
	}
	if given, ok := options.Given("FILE_FORMAT"); ok {
		p.keepFormat(&t.External, given)
	}
	if t.UserPartitions {
		if t.AutoRefresh && options.Has("AUTO_REFRESH") {
			p.refuse("AUTO_REFRESH cannot be used with PARTITION_TYPE = USER_SPECIFIED", options, "AUTO_REFRESH")
		}
		t.AutoRefresh, t.refreshOnCreate = false, false
	}
	object := &catalog.Object{Kind: catalog.ExternalTable, Comment: t.comment}
	object.Columns = []catalog.Column{{Name: recordColumn, Type: types.Variant, Comment: "The value of this row"}}
	for _, def := range stmt.Columns {
		p.addVirtual(object, def)
	}
	for _, c := range template {
		p.addFromTemplate(object, c)
	}
	for _, written := range stmt.PartitionBy {
		if stmt.Template == nil || template != nil {
			t.PartitionBy = append(t.PartitionBy, p.partitionColumn(object, written, t.UserPartitions))
		}
	}
	object.Details = encode(p, t.External)
	return object, t.refreshOnCreate
}

func (p *planning) locate(t *External, v option.Value) {
	location, err := grammar.ParseLocation(v.Text)
	if err != nil || location.Kind == grammar.URLLocation {
		p.fail(errBadValue.New("LOCATION", "", v.Written, "@stage or @stage/path").At(v.Span))
		return
	}
	if location.Kind != grammar.NamedStage {
		p.fail(errInternalStage.New(v.Text).At(v.Span))
		return
	}
	t.StageName, err = p.Scope.Qualify(catalog.Stage, p.Scope.Parts(location.Name)...)
	p.failAt(err, v.Span)
	t.Path = asFolder(location.Path)
	if p.offline {
		return
	}
	if stage := p.Scope.FindObject(catalog.Stage, t.StageName); stage != nil {
		t.Stage = stage.ID
		if p.definition(stage.Details).URL == "" {
			p.fail(errInternalStage.New(t.StageName.Object).At(v.Span).
				WithHint("give the stage a URL, which may be a local folder"))
		}
	}
}

func asFolder(path string) string {
	if path == "" {
		return ""
	}
	return strings.TrimSuffix(path, "/") + "/"
}

func (p *planning) keepFormat(t *External, given option.Setting) {
	settings := formatSettings(given.Value)
	f := p.format(settings)
	switch {
	case f.unknown:
		return
	case f.Type == plan.XML:
		p.fail(errRefused.New("an external table cannot read XML").At(given.Span))
	case formatOptions[f.Type] == nil:
		p.fail(diag.NotSupported.New("the file type " + string(f.Type)).At(given.Span))
	case f.Delimited.Header:
		p.fail(errHeaderUnused.New().At(given.Span).WithHint("use a format with SKIP_HEADER = 1"))
	}
	if named, ok := option.Find(settings, "FORMAT_NAME"); ok {
		t.NamedFormat = p.formatObject(named.Value).ID
	}
	t.Format = option.Write(without(settings, "FORMAT_NAME"))
}

// addVirtual adds a column, which may read the record, its file's facts and the columns before it.
func (p *planning) addVirtual(table *catalog.Object, def *grammar.ColumnDef) {
	name := p.Scope.Ident(def.Name)
	if def.Computed == nil || def.Type == nil {
		p.fail(errNotVirtual.New(name).At(def.Span()).WithHint("write it as in name TEXT AS (VALUE:c1::TEXT)"))
		return
	}
	if columnIndex(table, name) >= 0 {
		p.fail(errColumnRepeat.New(name).At(def.Name.Span()))
	}
	declared, err := query.Type(p.Scope, def.Type)
	p.fail(err)
	column := catalog.Column{
		Name: name, Type: declared, NotNull: def.NotNull, Computed: grammar.Text(p.Scope.Source, def.Computed),
	}
	if def.Comment != nil {
		column.Comment = def.Comment.Value
	}
	bound, err := query.Scalar(p.Scope, def.Computed, func(e grammar.Expr) (expr.Expr, error) {
		name := p.nameOf(e)
		if i := columnIndex(table, name); i >= 0 {
			return &read{plan.Field{Type: table.Columns[i].Type}}, nil
		}
		if field, known := externalFields[name]; known {
			return &read{field}, nil
		}
		return nil, nil
	})
	switch {
	case err != nil && (!p.offline || diag.NotSupported.Is(err)):
		p.fail(err)
	case err == nil && !sameFamily(declared, bound.Type()):
		p.fail(errVirtualType.New(name, types.Spell(declared), types.Spell(bound.Type())).At(def.Computed.Span()).
			WithHint("cast the expression to " + def.Type.Name))
	}
	table.Columns = append(table.Columns, column)
}

// delimitedField finds the expression that INFER_SCHEMA gives for a delimited file's field.
const delimitedField = `^\$(\d+)::`

func (p *planning) addFromTemplate(table *catalog.Object, c TemplateColumn) {
	text := regexp.MustCompile(delimitedField).ReplaceAllString(c.Expression, recordColumn+":c$1::")
	inTemplate := *p.Scope
	inTemplate.Source = &diag.Source{Name: "the template's column " + c.Name.Text, Text: text}
	inner := &planning{Planner: Planner{Scope: &inTemplate}}
	def := *c.ColumnDef
	if text != "" {
		var err error
		def.Computed, err = grammar.ParseExpr(dialect.Snowflake, text)
		inner.fail(err)
	}
	inner.addVirtual(table, &def)
	for _, finding := range inner.findings {
		if errNotVirtual.Is(finding) {
			finding.Hint = "give each of the template's objects an EXPRESSION"
		} else {
			finding.Source = inTemplate.Source
		}
		p.fail(finding)
	}
}

// nameOf is the column that an expression names, or "". $1 is the record.
func (p *planning) nameOf(e grammar.Expr) string {
	switch e := e.(type) {
	case *grammar.ColumnRef:
		return p.Scope.Ident(e.Name.Last())
	case *grammar.FieldRef:
		if e.Number == 1 {
			return recordColumn
		}
	}
	return ""
}

func columnIndex(table *catalog.Object, name string) int {
	return slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == name })
}

func sameFamily(a, b value.Type) bool {
	x, y := a.Kind, b.Kind
	return x == y || x == value.Unknown || y == value.Unknown || x.IsNumber() && y.IsNumber() ||
		x.IsTemporal() && y.IsTemporal() || x.IsSemiStructured() && y.IsSemiStructured()
}

const (
	fileNameColumn  = "METADATA$FILENAME"
	partitionColumn = "METADATA$EXTERNAL_TABLE_PARTITION"
)

// externalFields are an external table's pseudocolumns.
var externalFields = map[string]plan.Field{
	fileNameColumn:                {Metadata: plan.FileName, Type: snowflakeTypes.Text},
	partitionColumn:               {Metadata: plan.FilePartition, Type: snowflakeTypes.Text},
	"METADATA$FILE_ROW_NUMBER":    {Metadata: plan.FileRowNumber, Type: snowflakeTypes.Count},
	"METADATA$FILE_CONTENT_KEY":   {Metadata: plan.FileContentKey, Type: snowflakeTypes.Text},
	"METADATA$FILE_LAST_MODIFIED": {Metadata: plan.FileLastModified, Type: snowflakeTypes.Timestamp},
}

func (p *planning) partitionColumn(table *catalog.Object, written grammar.Ident, byUser bool) string {
	name, source := p.Scope.Ident(written), fileNameColumn
	if byUser {
		source = partitionColumn
	}
	i := columnIndex(table, name)
	if i < 0 {
		p.fail(errNoColumn.New(p.Scope.Unknown(name)).At(written.Span()))
		return name
	}
	if _, err := p.partitionValue(&table.Columns[i], source, 0); err != nil && p.err() == nil && !p.offline {
		p.fail(errPartitionColumn.New(name, source).At(written.Span()))
	}
	return name
}

// partitionValue binds a partition column, over a row that has the one pseudocolumn that it may read at slot.
func (p *planning) partitionValue(c *catalog.Column, source string, slot int) (expr.Expr, error) {
	written, err := grammar.ParseExpr(dialect.Snowflake, c.Computed)
	if err != nil {
		return nil, err
	}
	bound, err := query.Scalar(p.Scope, written, func(e grammar.Expr) (expr.Expr, error) {
		if p.nameOf(e) != source {
			return nil, nil
		}
		return &expr.Slot{T: snowflakeTypes.Text, Index: slot}, nil
	})
	if err != nil {
		return nil, err
	}
	if expr.IsVolatile(bound) {
		return nil, errPartitionColumn.New(c.Name, source)
	}
	return expr.Convert(bound, c.Type, convert.Implicit, p.Scope.Settings)
}

// ExternalTable plans the reading of an external table. Its Load has a column for each of the table's.
func (pl Planner) ExternalTable(table *catalog.Object) (*plan.Relation, error) {
	p := &planning{Planner: pl}
	t := decode[External](p, table.Details)
	from, format := p.externalPlace(table, t), p.externalFormat(table, t)
	load := p.reading(plan.StageQuery, from, format)
	load.Input.Pattern = t.Pattern
	load.Input.Registered = &plan.Registered{
		Owner: table.ID, Name: p.Scope.Spell(table.NameIn(p.Scope.Settings.Dialect)), Automatic: t.AutoRefresh,
	}
	load.Policy = plan.Policy{MaxRejects: plan.Unlimited, Implicit: true, EndsFile: true}
	record, source := plan.Field{Position: 1, Type: types.Variant}, fileNameColumn
	if format.Type == plan.Delimited {
		record = plan.Field{Metadata: plan.RecordObject, Type: types.Variant}
	}
	if t.UserPartitions {
		source = partitionColumn
	}
	load.Fields = []plan.Field{record, externalFields[source]}
	for i, c := range table.Columns {
		column := plan.Column{Name: c.Name, Type: c.Type}
		if i == 0 {
			column.Value = &expr.Slot{T: c.Type}
		} else if slices.Contains(t.PartitionBy, c.Name) {
			partition, err := p.partitionValue(&c, source, 1)
			if err != nil {
				return nil, err
			}
			registered := load.Input.Registered
			registered.Partitions = append(registered.Partitions, plan.OverFileFacts(partition, load.Fields))
			column.Value = partition
		}
		load.Columns = append(load.Columns, column)
	}
	return &plan.Relation{Load: load, Extra: func(name string) (plan.Field, bool) {
		field, known := externalFields[name]
		return field, known
	}}, p.err()
}

func (p *planning) externalPlace(table *catalog.Object, t External) Place {
	place := Place{Location: plan.Location{Path: t.Path, Match: plan.MatchPrefix}}
	if stage := p.Scope.Catalog.Objects[t.Stage]; stage != nil {
		t.StageName = stage.NameIn(dialect.Snowflake)
	} else if t.Stage != 0 {
		p.fail(errMarkedInvalid.New(table.Name.Object, "Stage "+t.StageName.Object, "stage").
			WithHint("create the external table again"))
	}
	p.inWholeStage(&place, t.StageName)
	return place
}

// inWholeStage takes a stage's URL for a folder, where a COPY takes it for a prefix.
func (p *planning) inWholeStage(place *Place, name catalog.Name) {
	p.inNamedStage(place, name)
	if !place.URL.IsZero() {
		place.URL.Path = strings.TrimSuffix(place.URL.Path, "/") + "/"
	}
}

func (p *planning) externalFormat(table *catalog.Object, t External) *Format {
	settings := p.stored(t.Format)
	if named := p.Scope.Catalog.Objects[t.NamedFormat]; named != nil {
		settings = option.Merge(p.stored(named.SQL), settings)
	} else if t.NamedFormat != 0 {
		p.fail(errMarkedInvalid.New(table.Name.Object, "File format", "file format").
			WithHint("create the external table again"))
	}
	return p.format(settings)
}
