package snowflake

import (
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
	"copyinto/planner/value"
	"copyinto/planner/value/charset"
)

// Unload says how a query's rows become files.
type Unload struct {
	// To's path starts the files' names or, with Single, is the whole name.
	To    Place
	Query *grammar.Query
	// Format's Compression is never AUTO.
	Format   plan.Format
	Settings value.Settings
	// Extension, when set, replaces the one that the format gives.
	Extension                 string
	Header, Single, Overwrite bool
	IncludeQueryID, Detailed  bool
	// ReturnRows shows the rows and writes nothing.
	ReturnRows bool
	// MaxFileSize starts a new file once one holds this many bytes.
	MaxFileSize int64
	// Partitioned is set when the query has a last, extra column that names each row's folder, and is sorted by it.
	Partitioned bool
}

var warnUnloadEncoding = &diag.Kind{Text: "an unload always writes UTF-8, so ENCODING = {1} has no effect on it"}

type unloadEntry = option.Entry[Unload]

var unloadOptions = option.Table[Unload]{Owner: "COPY INTO a location", Errors: copyErrors, Entries: unloadEntries}

var unloadEntries = append([]unloadEntry{
	{Name: "PARTITION BY", Takes: option.Shape{Description: "an expression", Read: option.Anything.Read},
		Doc:   "Text that names each row's folder",
		Apply: func(u *Unload, v option.Value) { u.Query, u.Partitioned = partitioned(u.Query, v.Expr), true }},
	{
		Name:  "FILE_FORMAT",
		Takes: fileFormatShape,
		Doc:   "A named format, options, or both. Without it the stage's applies",
	},
	{
		Name:    "HEADER",
		Takes:   option.Either(option.Boolean, option.Nothing),
		Default: "FALSE",
		Doc:     "Writes the columns' names",
		Apply:   func(u *Unload, v option.Value) { u.Header = v.Bool() || v.Form == option.Absent },
	},
	flag("OVERWRITE", "FALSE", "Replaces files of the same names. Outside an internal stage it needs `--allow delete`",
		func(u *Unload, on bool) { u.Overwrite = on }),
	flag("SINGLE", "FALSE", "Writes one file, named exactly by the path", func(u *Unload, on bool) { u.Single = on }),
	{
		Name:    "MAX_FILE_SIZE",
		Takes:   option.IntBetween(1, 5<<30),
		Default: "16777216",
		Doc:     "Starts a new file at about this many bytes",
		Apply:   func(u *Unload, v option.Value) { u.MaxFileSize = v.Int() },
	},
	flag("INCLUDE_QUERY_ID", "FALSE", "Puts the statement's id in the files' names",
		func(u *Unload, on bool) { u.IncludeQueryID = on }),
	flag("DETAILED_OUTPUT", "FALSE", "Returns a row for each file", func(u *Unload, on bool) { u.Detailed = on }),
	{Name: "VALIDATION_MODE", Takes: option.Choice("RETURN_ROWS"), Doc: "Returns the rows and writes nothing",
		Apply: func(u *Unload, _ option.Value) { u.ReturnRows = true }},
}, accessOptions[Unload]()...)

// Unload plans COPY INTO a location.
func (pl Planner) Unload(stmt *grammar.Unload) (*Unload, error) {
	p := &planning{Planner: pl}
	return p.unload(stmt), p.err()
}

func (p *planning) unload(stmt *grammar.Unload) *Unload {
	u := &Unload{To: p.place(stmt.To), Query: stmt.Query}
	if stmt.Table != nil {
		u.Query = selectAll(stmt.Table)
	}
	options := apply(p, &unloadOptions, u, p.settings(stmt.Options))
	u.To.useCredentials(options)
	format := p.chooseFormat(options, u.To.defaults)
	if format.Type == plan.Avro || format.Type == plan.XML {
		p.refuse("an unload writes CSV, JSON or PARQUET, and not "+string(format.Type), options, "FILE_FORMAT")
	}
	u.Format, u.Extension = format.Format, format.extension
	if set := charset.Lookup(format.Encoding); set != nil && set != charset.UTF8 {
		p.warn(warnUnloadEncoding.New(format.Encoding).WithHint("load the files with a format that has no ENCODING"))
	}
	// The session's input formats are no guide to output.
	session := &p.Scope.Settings
	u.Settings = format.settings(value.Settings{Dialect: session.Dialect, Zone: session.Zone, Output: session.Output})
	switch compression := &u.Format.Compression; {
	case *compression == "LZO", *compression == "GZIP" && format.Type == plan.Parquet:
		p.fail(diag.NotSupported.New("writing " + *compression).WithHint("use COMPRESSION = SNAPPY"))
	case *compression == "AUTO" && format.Type == plan.Parquet:
		*compression = "SNAPPY"
	case *compression == "AUTO":
		*compression = "GZIP"
	}
	switch {
	case u.Partitioned && (u.Single || u.Overwrite || options.Has("INCLUDE_QUERY_ID") && !u.IncludeQueryID):
		p.refuse("PARTITION BY cannot be used with SINGLE = TRUE, OVERWRITE = TRUE or INCLUDE_QUERY_ID = FALSE", options, "PARTITION BY")
	case u.IncludeQueryID && (u.Single || u.Overwrite):
		p.refuse("INCLUDE_QUERY_ID = TRUE cannot be used with SINGLE = TRUE or OVERWRITE = TRUE",
			options, "INCLUDE_QUERY_ID")
	}
	u.IncludeQueryID = u.IncludeQueryID || u.Partitioned
	if u.To.Stage == "" {
		u.To.URL, u.To.Path = splitURL(u.To.URL)
	}
	return u
}

// splitURL parts a URL or a path into its last folder, with any query string, and the name after it.
func splitURL(u plan.URL) (folder plan.URL, name string) {
	cut := strings.LastIndexAny(u.Path, `/\`) + 1
	path, name := u.Path[:cut], u.Path[cut:]
	switch {
	case u.IsRemote():
		return u.WithPath(path), name
	case path == "":
		return plan.URL{Path: "."}, name
	}
	return plan.URL{Path: path}, name
}

func selectAll(source grammar.TableSource, more ...*grammar.SelectItem) *grammar.Query {
	return &grammar.Query{Body: &grammar.Select{
		Items: append([]*grammar.SelectItem{{X: &grammar.Star{}}}, more...),
		From:  []*grammar.From{{Table: &grammar.TableRef{Source: source}}},
	}}
}

// partitioned sorts the rows by folder, so that one file is open at a time.
func partitioned(q *grammar.Query, folder grammar.Expr) *grammar.Query {
	asText := &grammar.Cast{X: folder, Type: &grammar.Type{Name: "VARCHAR"}}
	alias := &grammar.Alias{Ident: grammar.Ident{Text: "partition folder", Quoted: true}}
	sorted := selectAll(q, &grammar.SelectItem{X: asText, Alias: alias})
	sorted.OrderBy = []*grammar.OrderItem{{X: asText}}
	return sorted
}
