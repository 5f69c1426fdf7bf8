package run

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/expr/function"
	"copyinto/planner/noeffect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// showKinds are the plurals whose objects live in a schema and show no more than their names.
var showKinds = map[string]catalog.Kind{
	"SEQUENCES": catalog.Sequence, "PROCEDURES": catalog.Procedure, "USER PROCEDURES": catalog.Procedure,
}

func show(ctx context.Context, s *session.Session, stmt *grammar.Show) (*session.Result, error) {
	in := newInventory(ctx, s)
	plural := string(stmt.Kind)
	switch plural {
	case "PARAMETERS":
		return showParameters(in, stmt)
	case "FUNCTIONS", "USER FUNCTIONS":
		return showFunctions(in, stmt)
	case "TASKS":
		return showTasks(ctx, s, stmt)
	case "DYNAMIC TABLES", "EVENT TABLES":
		return showTablesOf(in, stmt, catalog.Kind(strings.TrimSuffix(plural, "S")))
	case "COLUMNS":
		return showColumns(in, stmt)
	case "PRIMARY KEYS":
		return showKeys(in, stmt, catalog.PrimaryKey)
	case "UNIQUE KEYS":
		return showKeys(in, stmt, catalog.Unique)
	case "IMPORTED KEYS", "EXPORTED KEYS":
		return showReferences(in, stmt)
	case "INDEXES":
		return showIndexes(in, stmt)
	case "GRANTS":
		return showGrants(in, stmt)
	}
	if err := in.narrow(stmt); err != nil {
		return nil, err
	}
	entries, describe := in.shown(plural)
	if describe == nil {
		return nil, diag.NotSupported.New("SHOW " + plural)
	}
	entries, err := filter(in, stmt, sorted(entries), func(e entry) string { return e.name.Last() })
	if err != nil {
		return nil, err
	}
	if plural == "SEQUENCES" {
		return list(in, entries, entry{}, showSequence).result(), nil
	}
	if stmt.Terse {
		return list(in, entries, entry{}, showTersely).result(), in.err
	}
	return list(in, entries, entry{}, func(r *row, e entry) {
		r.moment("created_on", e.created)
		r.text("name", e.name.Last())
		describe(r, e)
		r.text("comment", e.comment)
	}).result(), in.err
}

// shown gives what SHOW lists, and the columns between its name and its comment;
// nil for a plural that it does not know.
func (in *inventory) shown(plural string) ([]entry, func(*row, entry)) {
	switch plural {
	case "TABLES":
		return markTransient(in.tables()), showTable
	case "OBJECTS":
		return in.relations(), showObject
	case "VIEWS":
		return in.objects(catalog.View), func(r *row, e entry) {
			showPlace(r, e)
			r.text("text", in.viewText(e))
		}
	case "DATABASES":
		return in.databases(), func(r *row, e entry) {
			r.either("is_current", e.name.Database == in.Scope.Database, "Y", "N")
		}
	case "SCHEMAS":
		return in.allSchemas(), func(r *row, e entry) {
			r.either("is_current", e.name == in.Scope.Here(), "Y", "N")
			r.text("database_name", e.name.Database)
		}
	}
	if kind, found := showKinds[plural]; found {
		return in.objects(kind), showPlace
	}
	return in.declared(plural)
}

func showTersely(r *row, e entry) {
	r.moment("created_on", e.created)
	r.text("name", e.name.Last())
	if e.name.Object == "" { // a database or a schema has no kind, and is not in a schema
		e.kind, e.name.Schema = "", ""
	} else if e.temporary {
		e.kind = "TEMPORARY"
	}
	r.optionalText("kind", string(e.kind))
	r.optionalText("database_name", e.name.Database)
	r.optionalText("schema_name", e.name.Schema)
}

// showSequence also serves DESCRIBE. Unlike the other listings, it starts with the name.
func showSequence(r *row, e entry) {
	var next, step int64
	if e.object != nil {
		last, used := r.in.DB.Counter(e.object.Sequence).Current()
		next, step = last, e.object.Sequence.Step
		if used {
			next += step
		}
	}
	r.text("name", e.name.Object)
	showPlace(r, e)
	r.number("next_value", next)
	r.number("interval", step)
	r.moment("created_on", e.created)
	r.text("comment", e.comment)
}

func showPlace(r *row, e entry) {
	r.text("database_name", e.name.Database)
	r.text("schema_name", e.name.Schema)
}

// markTransient is for SHOW TABLES alone: to SHOW OBJECTS, a transient table is a TABLE.
func markTransient(tables []entry) []entry {
	for i, e := range tables {
		if e.table.Transient {
			tables[i].kind = "TRANSIENT"
		}
	}
	return tables
}

func showTable(r *row, e entry) {
	if e.temporary {
		e.kind = "TEMPORARY"
	}
	showObject(r, e)
}

func showObject(r *row, e entry) {
	showPlace(r, e)
	r.text("kind", string(e.kind))
	r.number("rows", r.in.rowCount(e))
	r.text("is_hybrid", "N")
	r.text("is_iceberg", "N")
	r.either("is_dynamic", e.table != nil && e.table.Dynamic != nil, "Y", "N")
}

// declared lists what housekeeping declared, with a column for each property that any of them has.
func (in *inventory) declared(plural string) ([]entry, func(*row, entry)) {
	singular := strings.TrimSuffix(plural, "S")
	if stem, found := strings.CutSuffix(plural, "IES"); found {
		singular = stem + "Y"
	}
	if singular == plural || !noeffect.IsDeclared(in.dialect, grammar.Kind(singular)) {
		return nil, nil
	}
	kind, category := declaredKind(singular)
	entries := slices.DeleteFunc(in.objects(kind), func(e entry) bool {
		return category != "" && declarationOf(e.object).Category != category
	})
	var names []string
	for _, e := range entries {
		for _, p := range declarationOf(e.object).Properties {
			if p.Name != "COMMENT" && !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	return entries, func(r *row, e entry) {
		d := declarationOf(e.object)
		if kind == integration {
			r.text("category", d.Category)
		}
		for _, name := range names {
			r.optionalText(strings.ToLower(strings.TrimPrefix(name, string(kind)+"_")), d.get(name))
		}
	}
}

// narrow sets the place that the IN clause names. Without one it is the current schema.
func (in *inventory) narrow(stmt *grammar.Show) (err error) {
	kind := catalog.Kind(stmt.In)
	switch {
	case kind == "ACCOUNT":
		in.place = catalog.Name{}
	case stmt.Name == nil && kind == catalog.Database:
	case stmt.Name == nil:
		in.place = in.Scope.Here()
	case kind == catalog.Database, kind == "" && stmt.Kind == "SCHEMAS":
		in.place, err = ddl.Name(in.Scope, catalog.Database, stmt.Name)
	default:
		in.place, err = ddl.Name(in.Scope, catalog.Schema, stmt.Name)
	}
	return err
}

// filter applies LIKE, STARTS WITH and LIMIT ... FROM.
func filter[T any](in *inventory, stmt *grammar.Show, items []T, name func(T) string) ([]T, error) {
	if stmt.StartsWith != nil {
		items = slices.DeleteFunc(items, func(item T) bool {
			return !strings.HasPrefix(name(item), stmt.StartsWith.Value)
		})
	}
	if stmt.Like != nil {
		text, pattern := types.Of(in.dialect).Text, value.OfText(stmt.Like.Value)
		like, err := function.Bind(&in.Scope.Env, "ILIKE", []function.Arg{{Type: text}, {Type: text, Const: &pattern}})
		if err != nil {
			return nil, err
		}
		items = slices.DeleteFunc(items, func(item T) bool {
			matched, _ := like.Eval([]value.Value{value.OfText(name(item)), pattern}) // Bind has checked the pattern
			return !matched.IsTrue()
		})
	}
	if stmt.From != nil {
		items = slices.DeleteFunc(items, func(item T) bool { return name(item) <= stmt.From.Value })
	}
	if limit, given := wholeNumber(stmt.Limit); given && limit < int64(len(items)) {
		items = items[:limit]
	}
	return items, nil
}

// parameterDefaults are Snowflake's, for the session parameters that have an effect. The time zone is the session's.
var parameterDefaults = map[string]string{
	"AUTOCOMMIT":                       "true",
	"QUERY_TAG":                        "",
	"QUOTED_IDENTIFIERS_IGNORE_CASE":   "false",
	"WEEK_START":                       "0",
	"ERROR_ON_NONDETERMINISTIC_MERGE":  "true",
	"ERROR_ON_NONDETERMINISTIC_UPDATE": "false",
	"BINARY_INPUT_FORMAT":              "HEX",
	"DATE_INPUT_FORMAT":                "AUTO",
	"TIME_INPUT_FORMAT":                "AUTO",
	"TIMESTAMP_INPUT_FORMAT":           "AUTO",
	"BINARY_OUTPUT_FORMAT":             "HEX",
	"DATE_OUTPUT_FORMAT":               "YYYY-MM-DD",
	"TIME_OUTPUT_FORMAT":               "HH24:MI:SS",
	"TIMESTAMP_OUTPUT_FORMAT":          "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM",
	"TIMESTAMP_NTZ_OUTPUT_FORMAT":      "YYYY-MM-DD HH24:MI:SS.FF3",
	"TIMESTAMP_LTZ_OUTPUT_FORMAT":      "",
	"TIMESTAMP_TZ_OUTPUT_FORMAT":       "",
}

// showParameters lists those that have an effect, and whatever else ALTER SESSION has set.
func showParameters(in *inventory, stmt *grammar.Show) (*session.Result, error) {
	values := maps.Clone(parameterDefaults)
	values["TIMEZONE"] = in.Scope.Settings.Location().String()
	for name, text := range in.Scope.Parameters {
		if text != "" && !strings.HasPrefix(name, inUsePrefix) {
			values[name] = text
		}
	}
	names, err := filter(in, stmt, slices.Sorted(maps.Keys(values)), func(name string) string { return name })
	if len(names) == 0 {
		in.Out.Note("a parameter that has no effect here is listed only once it is set")
	}
	return list(in, names, "", func(r *row, name string) {
		r.text("key", name)
		r.text("value", values[name])
	}).result(), err
}

// relationsIn gives the table or view that the IN clause names, or else all those of its place.
func (in *inventory) relationsIn(stmt *grammar.Show) ([]entry, error) {
	if kind := catalog.Kind(stmt.In); stmt.Name != nil && kind != catalog.Schema && kind != catalog.Database {
		e, err := in.relation(stmt.Name)
		return []entry{e}, err
	}
	err := in.narrow(stmt)
	return in.relations(), err
}

func showColumns(in *inventory, stmt *grammar.Show) (*session.Result, error) {
	relations, err := in.relationsIn(stmt)
	if err != nil {
		return nil, err
	}
	columns, err := filter(in, stmt, columnsOf(relations), func(c column) string { return c.Name })
	return list(in, columns, column{}, func(r *row, c column) {
		r.text("table_name", c.of.name.Object)
		r.text("schema_name", c.of.name.Schema)
		r.text("column_name", c.Name)
		r.text("data_type", typeAsJSON(c))
		r.either("null?", c.NotNull, "NOT_NULL", "true")
		r.text("default", c.Default)
		r.text("comment", c.Comment)
		r.text("database_name", c.of.name.Database)
	}).result(), err
}

// typeAsJSON is the data_type of SHOW COLUMNS, which loaders read with PARSE_JSON.
func typeAsJSON(c column) string {
	t := types.Describe(c.Type)
	shown := struct {
		Type       string `json:"type"`
		Precision  *int   `json:"precision,omitempty"`
		Scale      *int   `json:"scale,omitempty"`
		Length     *int   `json:"length,omitempty"`
		ByteLength *int   `json:"byteLength,omitempty"`
		Nullable   bool   `json:"nullable"`
	}{t.Family, t.Precision, t.Scale, t.Length, t.ByteLength, !c.NotNull}
	text, _ := json.Marshal(shown) // it holds nothing that JSON cannot
	return string(text)
}

// shownObjects lists the objects of one kind that a SHOW selects, for a package that has its own columns for them.
func shownObjects(
	ctx context.Context, s *session.Session, stmt *grammar.Show, kind catalog.Kind,
) ([]*catalog.Object, error) {
	in := newInventory(ctx, s)
	if err := in.narrow(stmt); err != nil {
		return nil, err
	}
	entries, err := filter(in, stmt, in.objects(kind), func(e entry) string { return e.name.Last() })
	objects := make([]*catalog.Object, len(entries))
	for i, e := range entries {
		objects[i] = e.object
	}
	return objects, err
}
