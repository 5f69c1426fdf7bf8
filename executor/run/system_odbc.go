package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"copyinto/executor/format/tabular"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// catalogProcedureOf finds the procedures by which drivers read the catalog. They write nothing, so take no lock.
func catalogProcedureOf(stmt *grammar.Exec) systemProcedure {
	switch strings.ToLower(stmt.Procedure.Last().Text) {
	case "sp_tables":
		return listODBCTables
	case "sp_columns", "sp_columns_100":
		return listODBCColumns
	case "sp_pkeys":
		return listODBCKeys
	case "sp_datatype_info", "sp_datatype_info_90", "sp_datatype_info_100":
		return listODBCTypes
	case "sp_tablecollations_100":
		return listCollations
	}
	return nil
}

// search picks relations by the arguments of a catalog procedure.
type search struct {
	*inventory
	// like is nil where names are taken as they are.
	like *function.Bound
}

// newSearch looks in the database that an argument or the procedure's name gives, or else in the current one.
func newSearch(
	ctx context.Context, s *session.Session, stmt *grammar.Exec, database string, usesPatterns bool,
) (found search, err error) {
	found.inventory = newInventory(ctx, s)
	if parts := stmt.Procedure.Parts; len(parts) == 3 {
		database = cmp.Or(database, parts[0].Text)
	}
	if database != "" {
		found.place = found.databaseNamed(database)
	}
	if usesPatterns {
		text := function.Arg{Type: types.Of(found.dialect).Text}
		found.like, err = function.Bind(&s.Scope.Env, "LIKE", []function.Arg{text, text})
	}
	return found, err
}

// fits holds for any name where nothing is wanted.
func (s search) fits(name, wanted string) bool {
	if wanted == "" || catalog.Same(s.dialect, s.dialect, name, wanted) {
		return true
	}
	if s.like == nil {
		return false
	}
	holds, err := s.like.Eval([]value.Value{value.OfText(name), value.OfText(wanted)})
	return err == nil && holds.IsTrue()
}

func (s search) relationsNamed(schema, name string) []entry {
	return slices.DeleteFunc(s.relations(), func(e entry) bool {
		return !s.fits(e.name.Schema, schema) || !s.fits(e.name.Object, name)
	})
}

func (r *row) odbcName(name catalog.Name) {
	r.sysname("TABLE_QUALIFIER", name.Database)
	r.sysname("TABLE_OWNER", name.Schema)
	r.sysname("TABLE_NAME", name.Object)
}

func (r *row) sysname(column, text string) {
	const longest = 128
	r.add(column, types.NVarchar(r.in.dialect, longest), value.TextOrNull(text))
}

func (r *row) short(column string, n int64, known bool) {
	v := value.Null
	if known {
		v = value.OfInt(n)
	}
	r.add(column, types.SmallInt, v)
}

func odbcTableType(e entry) string {
	switch e.kind {
	case catalog.View:
		return "VIEW"
	case catalog.TableKind, catalog.ExternalTable:
		return "TABLE"
	}
	return ""
}

// listODBCTables is sp_tables. A lone % for the database or the schema lists those.
func listODBCTables(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0,
		"@table_name", "@table_owner", "@table_qualifier", "@table_type", "@fUsePattern")
	if err != nil {
		return nil, err
	}
	name, schema, database, wantedTypes := args[0], args[1], args[2], strings.ToUpper(args[3])
	in, err := newSearch(ctx, s, stmt, strings.Trim(database, "%"), args[4] != "0")
	if err != nil {
		return nil, err
	}
	var found []entry
	switch {
	case database == "%" && name+schema == "":
		found = sorted(in.databases())
	case schema == "%" && name+database == "":
		for _, e := range sorted(in.schemas()) {
			found = append(found, entry{name: catalog.Name{Schema: e.name.Schema}})
		}
	default:
		found = slices.DeleteFunc(in.relationsNamed(schema, name), func(e entry) bool {
			return wantedTypes != "" && !strings.Contains(wantedTypes, "'"+odbcTableType(e)+"'")
		})
		slices.SortStableFunc(found, func(a, b entry) int { return cmp.Compare(odbcTableType(a), odbcTableType(b)) })
	}
	return list(in.inventory, found, entry{}, func(r *row, e entry) {
		r.odbcName(e.name)
		r.sysname("TABLE_TYPE", odbcTableType(e))
		r.sysname("REMARKS", "")
	}).result(), nil
}

// listODBCColumns is sp_columns_100, which also answers for the older sp_columns.
func listODBCColumns(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 1,
		"@table_name", "@table_owner", "@table_qualifier", "@column_name", "@ODBCVer", "@fUsePattern", "@NameScope")
	if err != nil {
		return nil, err
	}
	in, err := newSearch(ctx, s, stmt, args[2], args[5] != "0")
	if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(columnsOf(in.relationsNamed(args[1], args[0])), func(c column) bool {
		return !in.fits(c.Name, args[3])
	})
	return list(in.inventory, columns, column{}, odbcColumn).result(), nil
}

// odbcStructSizes are those of the structures in which ODBC hands over dates and times.
var odbcStructSizes = map[value.Kind]int64{value.Date: 6, value.Time: 12, value.Timestamp: 16, value.TimestampTZ: 20}

func odbcColumn(r *row, c column) {
	t, name := c.Type, dataType(c.Type)
	known := odbcTypeNamed(name)
	isString := t.Kind == value.Text || t.Kind == value.Binary
	precision, length := precisionOf(t), cmp.Or(odbcStructSizes[t.Kind], storageSize(t))
	switch {
	case isString && known.takes != "":
		precision, length = max(maximumLength(t), 0), max(length, 0)
	case t.Kind == value.Decimal:
		length = precision + int64(len("-."))
	}
	if c.Identity != nil {
		name += " identity"
	}
	r.odbcName(c.of.name)
	r.sysname("COLUMN_NAME", c.Name)
	r.short("DATA_TYPE", known.code, true)
	r.sysname("TYPE_NAME", name)
	r.number("PRECISION", precision)
	r.number("LENGTH", length)
	r.short("SCALE", int64(t.Scale), t.Kind.IsExact() || t.Kind.IsTemporal())
	r.short("RADIX", radixOf(t), t.Kind.IsNumber())
	r.short("NULLABLE", value.OfBool(!c.NotNull).Int(), true)
	r.sysname("REMARKS", "")
	r.add("COLUMN_DEF", types.NVarchar(r.in.dialect, 4000), value.TextOrNull(c.Default))
	r.verboseType(known)
	r.numberIf("CHAR_OCTET_LENGTH", length, isString)
	r.number("ORDINAL_POSITION", c.ordinal)
	r.sysname("IS_NULLABLE", map[bool]string{true: "NO", false: "YES"}[c.NotNull])
	r.short("SS_IS_SPARSE", 0, true)
	r.short("SS_IS_COLUMN_SET", 0, true)
	r.short("SS_IS_COMPUTED", value.OfBool(c.IsDerived()).Int(), true)
	r.short("SS_IS_IDENTITY", value.OfBool(c.Identity != nil).Int(), true)
	r.nulls("SS_UDT_", "CATALOG_NAME", "SCHEMA_NAME", "ASSEMBLY_TYPE_NAME")
	r.nulls("SS_XML_SCHEMACOLLECTION_", "CATALOG_NAME", "SCHEMA_NAME", "NAME")
	r.short("SS_DATA_TYPE", 0, false)
}

func radixOf(t value.Type) int64 {
	if t.Kind == value.Float {
		return 2
	}
	return 10
}

// listODBCKeys is sp_pkeys.
func listODBCKeys(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 1, "@table_name", "@table_owner", "@table_qualifier")
	if err != nil {
		return nil, err
	}
	in, err := newSearch(ctx, s, stmt, args[2], false)
	if err != nil {
		return nil, err
	}
	tables := ofKind(in.relationsNamed(cmp.Or(args[1], s.Scope.Schema), args[0]), catalog.TableKind)
	keys := keyColumns(ofKind(parts(tables), catalog.Kind(catalog.PrimaryKey)))
	return list(in.inventory, keys, column{}, func(r *row, c column) {
		r.odbcName(in.nameOfTable(c.of.parent))
		r.sysname("COLUMN_NAME", c.Name)
		r.short("KEY_SEQ", c.ordinal, true)
		r.sysname("PK_NAME", c.of.name.Object)
	}).result(), nil
}

// listCollations is sp_tablecollations_100, which a bulk copy calls to learn how to encode its text.
func listCollations(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 1, "@object")
	if err != nil {
		return nil, err
	}
	in := newInventory(ctx, s)
	table, _ := in.find(args[0])
	return list(in, columnsOf([]entry{table}), column{}, func(r *row, c column) {
		sent := value.Null
		if c.Type.Kind == value.Text {
			collation := tabular.CollationOf(c.Type)
			sent = value.OfBlob(collation[:])
		}
		r.number("colid", c.ordinal)
		r.sysname("name", c.Name)
		r.add("tds_collation", value.Type{Kind: value.Binary, Name: "binary", Length: 5, Padded: true}, sent)
		r.sysname("collation", types.CollationName(c.Type))
	}).result(), nil
}
