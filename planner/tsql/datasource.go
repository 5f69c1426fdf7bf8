package tsql

import (
	"cmp"
	"encoding/json"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
	"copyinto/planner/scope"
)

// ExternalFormat is the kind of object that names a type of file for Synapse's COPY INTO.
const ExternalFormat catalog.Kind = "EXTERNAL FILE FORMAT"

// External is what the catalog keeps of a data source, a credential or an external file format.
type External struct {
	// Type is a data source's TYPE or a format's FORMAT_TYPE.
	Type string `json:",omitempty"`
	// Location has no query, since that may be a signature.
	Location string `json:",omitempty"`
	// Credential names a data source's credential.
	Credential string `json:",omitempty"`
	Identity   string `json:",omitempty"`

	// Secrets last only as long as the run.
	Secrets map[string]string `json:"-"`
}

// Details reads an object of one of those kinds.
func Details(o *catalog.Object) External {
	var details External
	_ = json.Unmarshal(o.Details, &details) // an entry that cannot be read names nothing, which its user reports
	return details
}

// findExternal looks such an object up; nil when there is none.
func findExternal(sc *scope.Scope, kind catalog.Kind, name string) *catalog.Object {
	return sc.FindObject(kind, catalog.Name{Database: sc.Database, Schema: sc.Schema, Object: name})
}

type externalEntry = option.Entry[External]

func connectionOption(name string) externalEntry {
	return externalEntry{Name: name, Takes: option.Anything, NoEffect: "it concerns the server's connection"}
}

var externalTables = map[catalog.Kind]*option.Table[External]{
	catalog.DataSource: {Owner: string(catalog.DataSource), Errors: optionErrors, Entries: []externalEntry{
		{Name: "LOCATION", Takes: nonEmpty, Secret: true, Apply: func(e *External, v option.Value) {
			e.Location, e.Secrets["LOCATION"] = plan.Public(v.Text), v.Text
		}},
		{
			Name:  "TYPE",
			Takes: option.Keyword("BLOB_STORAGE", "HADOOP"),
			Apply: func(e *External, v option.Value) { e.Type = v.Text },
		},
		{Name: "CREDENTIAL", Takes: option.Name, Apply: func(e *External, v option.Value) { e.Credential = v.Text }},
		connectionOption("CONNECTION_OPTIONS"),
		connectionOption("PUSHDOWN"),
		connectionOption("RESOURCE_MANAGER_LOCATION"),
	}},
	catalog.Credential: {Owner: string(catalog.Credential), Errors: optionErrors, Entries: []externalEntry{
		{Name: "IDENTITY", Takes: option.Text, Apply: func(e *External, v option.Value) { e.Identity = v.Text }},
		{Name: "SECRET", Takes: option.Text, Secret: true, Apply: func(e *External, v option.Value) { e.Secrets["SECRET"] = v.Text }},
	}},
	ExternalFormat: {Owner: string(ExternalFormat), Errors: optionErrors, Entries: []externalEntry{
		{Name: "FORMAT_TYPE", Takes: option.Keyword("DELIMITEDTEXT", formatParquet, "ORC", "RCFILE", "JSON", "DELTA"),
			Apply: func(e *External, v option.Value) { e.Type = v.Text }},
		{Name: "DATA_COMPRESSION", Takes: option.Text, NoEffect: "a Parquet file names its own"},
		{Name: "FORMAT_OPTIONS", Takes: option.Group, NoEffect: "COPY INTO takes only Parquet through a file format"},
		{Name: "SERDE_METHOD", Takes: option.Text, NoEffect: "COPY INTO takes only Parquet through a file format"},
	}},
}

var requiredOptions = map[catalog.Kind]string{
	catalog.DataSource: "LOCATION",
	catalog.Credential: "IDENTITY",
	ExternalFormat:     "FORMAT_TYPE",
}

// IsExternal reports whether kind is one that External describes.
func IsExternal(kind grammar.Kind) bool { return externalTables[catalog.Kind(kind)] != nil }

// Configure applies the options of a CREATE, or of an ALTER, to e, and returns all their faults.
func (e *External) Configure(
	sc *scope.Scope, kind catalog.Kind, written []*grammar.Option, creating bool,
) []*diag.Error {
	e.Secrets = map[string]string{}
	result := externalTables[kind].Apply(e, option.FromSyntax(sc.Source, written))
	if required := requiredOptions[kind]; creating && len(result.Findings) == 0 && !result.Has(required) {
		return []*diag.Error{errInvalid.New("CREATE " + string(kind) + " needs the option " + required)}
	}
	return result.Findings
}

// location resolves a path, which follows a data source's LOCATION when one is named.
func (pl *Planner) location(dataSource, path string) (plan.Location, *diag.Error) {
	if dataSource == "" {
		return plan.Location{URL: plan.ParseURL(path)}, nil
	}
	object := findExternal(pl.Scope, catalog.DataSource, dataSource)
	if object == nil {
		var known []string
		for _, o := range pl.Scope.Catalog.AllObjects(catalog.DataSource) {
			known = append(known, o.Name.Object)
		}
		return plan.Location{}, errNoDataSource.New(dataSource).WithHint(diag.DidYouMean(dataSource, known))
	}
	source := Details(object)
	url := cmp.Or(pl.Secrets[object.ID]["LOCATION"], source.Location)
	location := plan.Location{URL: plan.ParseURL(url), Path: strings.TrimLeft(path, `/\`)}
	if credential := findExternal(pl.Scope, catalog.Credential, source.Credential); credential != nil {
		location.Credentials = map[string]string{"IDENTITY": Details(credential).Identity}
		if secret, known := pl.Secrets[credential.ID]["SECRET"]; known {
			location.Credentials["SECRET"] = secret
		}
	}
	return location, nil
}
