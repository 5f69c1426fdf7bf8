package run

import (
	"context"
	"math"
	"slices"
	"strconv"

	"copyinto/executor/format/tabular"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// odbcType is a type as ODBC 3 knows it. takes names what may follow its name.
type odbcType struct {
	name            string
	code, precision int64
	takes           string
}

const (
	odbcDate, odbcTimestamp = 91, 93
	// odbcDateTime stands for both of those, beside a subcode.
	odbcDateTime = 9
)

// odbcTypes are in order of code. Drivers take the first of a code, so that is the one which holds the most.
var odbcTypes = []odbcType{
	{"datetimeoffset", -155, 34, "scale"}, {"time", -154, 16, "scale"}, {"xml", -152, 0, ""},
	{"sql_variant", -150, 8000, ""}, {"uniqueidentifier", -11, 36, ""}, {"ntext", -10, math.MaxInt32 / 2, ""},
	{"nvarchar", -9, 4000, "max length"}, {"nchar", -8, 4000, "length"}, {"bit", -7, 1, ""}, {"tinyint", -6, 3, ""},
	{"bigint", -5, 19, ""}, {"image", -4, math.MaxInt32, ""}, {"varbinary", -3, 8000, "max length"},
	{"binary", -2, 8000, "length"}, {"timestamp", -2, 8, ""}, {"text", -1, math.MaxInt32, ""},
	{"char", 1, 8000, "length"}, {"numeric", 2, 38, "precision,scale"}, {"decimal", 3, 38, "precision,scale"},
	{"money", 3, 19, ""}, {"smallmoney", 3, 10, ""}, {"int", 4, 10, ""}, {"smallint", 5, 5, ""}, {"float", 6, 53, ""},
	{"real", 7, 24, ""}, {"varchar", 12, 8000, "max length"}, {"date", odbcDate, 10, ""},
	{"datetime2", odbcTimestamp, 27, "scale"}, {"datetime", odbcTimestamp, 23, ""},
	{"smalldatetime", odbcTimestamp, 16, ""},
}

func odbcTypeNamed(name string) odbcType {
	if i := slices.IndexFunc(odbcTypes, func(t odbcType) bool { return t.name == name }); i >= 0 {
		return odbcTypes[i]
	}
	const userDefined = -151
	return odbcType{name: name, code: userDefined}
}

// precisionOf counts a number's digits, or the characters of a date or a time.
func precisionOf(t value.Type) int64 {
	const finestFraction = ".1234567"
	known := odbcTypeNamed(dataType(t))
	switch {
	case t.Kind == value.Decimal:
		return int64(t.Precision)
	case known.takes == "scale" && t.Scale == 0:
		return known.precision - int64(len(finestFraction))
	case known.takes == "scale":
		return known.precision - int64(len(finestFraction)-len(".")-t.Scale)
	}
	return known.precision
}

func (r *row) verboseType(t odbcType) {
	code, isMoment := t.code, t.code == odbcDate || t.code == odbcTimestamp
	if isMoment {
		code = odbcDateTime
	}
	r.short("SQL_DATA_TYPE", code, true)
	r.short("SQL_DATETIME_SUB", t.code%10, isMoment)
}

// listODBCTypes is sp_datatype_info.
func listODBCTypes(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, "@data_type", "@ODBCVer")
	if err != nil {
		return nil, err
	}
	wanted, _ := strconv.ParseInt(args[0], 10, 64)
	if newer, isOld := map[int64]int64{9: odbcDate, 11: odbcTimestamp}[wanted]; isOld {
		wanted = newer
	}
	isUnwanted := func(t odbcType) bool { return wanted != 0 && t.code != wanted }
	chosen := slices.DeleteFunc(slices.Clone(odbcTypes), isUnwanted)
	return list(newInventory(ctx, s), chosen, odbcType{}, odbcTypeRow).result(), nil
}

func odbcTypeRow(r *row, known odbcType) {
	const comparable, searchable = 2, 3
	t, _ := types.Parse(dialect.SQLServer, known.name) // only the blank has none
	prefix, suffix, search := "", "", int64(comparable)
	switch {
	case t.Kind == value.Text && t.Unit == value.UTF16Units:
		prefix, suffix, search = "N'", "'", searchable
	case t.Kind == value.Text, t.Kind.IsTemporal(), t.Kind == value.UUID:
		prefix, suffix, search = "'", "'", searchable
	case t.Kind == value.Binary:
		prefix = "0x"
	case types.IsMoney(t):
		prefix = "$"
	}
	least, most := int64(t.Scale), int64(t.Scale)
	switch known.takes {
	case "scale":
		least = 0
	case "precision,scale":
		most = types.MaxPrecision
	}
	hasScale := t.Kind.IsExact() || t.Kind.IsTemporal() && t.Kind != value.Date
	r.sysname("TYPE_NAME", known.name)
	r.short("DATA_TYPE", known.code, true)
	r.number("PRECISION", known.precision)
	r.sysname("LITERAL_PREFIX", prefix)
	r.sysname("LITERAL_SUFFIX", suffix)
	r.sysname("CREATE_PARAMS", known.takes)
	r.short("NULLABLE", 1, true)
	r.short("CASE_SENSITIVE", 0, true)
	r.short("SEARCHABLE", search, true)
	r.short("UNSIGNED_ATTRIBUTE", value.OfBool(t == types.TinyInt).Int(), t.Kind.IsNumber())
	r.short("MONEY", value.OfBool(types.IsMoney(t)).Int(), true)
	r.short("AUTO_INCREMENT", 0, t.Kind.IsNumber())
	r.sysname("LOCAL_TYPE_NAME", known.name)
	r.short("MINIMUM_SCALE", least, hasScale)
	r.short("MAXIMUM_SCALE", most, hasScale)
	r.verboseType(known)
	r.numberIf("NUM_PREC_RADIX", radixOf(t), t.Kind.IsNumber())
	r.short("INTERVAL_PRECISION", 0, false)
	r.short("USERTYPE", 0, false)
}

type numberedColumn struct {
	rows.Column
	ordinal int64
}

func listNumbered(
	ctx context.Context, s *session.Session, columns []rows.Column, describe func(*row, numberedColumn),
) *session.Result {
	all := make([]numberedColumn, len(columns))
	for i, c := range columns {
		if c.Type.Kind == value.Unknown {
			c.Type = types.Int
		}
		all[i] = numberedColumn{c, int64(i + 1)}
	}
	return list(newInventory(ctx, s), all, numberedColumn{}, describe).result()
}

// typeParticulars are the columns about a type that both sp_describe procedures have.
func (r *row) typeParticulars(prefix string, t value.Type) {
	precision := precisionOf(t)
	if t.Kind == value.Text || t.Kind == value.Binary || t.Kind == value.UUID {
		precision = 0
	}
	r.number(prefix+"system_type_id", systemTypes[dataType(t)])
	r.sysname(prefix+"system_type_name", types.Spell(t))
	r.short(prefix+"max_length", storageSize(t), true)
	r.add(prefix+"precision", types.TinyInt, value.OfInt(precision))
	r.add(prefix+"scale", types.TinyInt, value.OfInt(int64(t.Scale)))
}

// userType is empty, since a type of the user's is described by the one that it stands for.
func (r *row) userType(prefix string) {
	r.numberIf(prefix+"user_type_id", 0, false)
	r.nulls(prefix, "user_type_database", "user_type_schema", "user_type_name", "assembly_qualified_type_name")
	r.numberIf(prefix+"xml_collection_id", 0, false)
	r.nulls(prefix, "xml_collection_database", "xml_collection_schema", "xml_collection_name")
	r.flag(prefix+"is_xml_document", false)
}

func (r *row) nulls(prefix string, columns ...string) {
	for _, name := range columns {
		r.sysname(prefix+name, "")
	}
}

func (r *row) unknownFlag(name string) { r.add(name, types.Of(r.in.dialect).Boolean, value.Null) }

func isCaseSensitive(t value.Type) bool { return t.Kind == value.Text && !t.Collation.IgnoreCase }

// ResultDescription is what sp_describe_first_result_set gives for a result of these columns.
func ResultDescription(ctx context.Context, s *session.Session, columns []rows.Column) *session.Result {
	return listNumbered(ctx, s, columns, func(r *row, c numberedColumn) {
		sent, collation := tabular.TypeOf(c.Type, true), tabular.CollationOf(c.Type)
		locale, sortOrder := collation.Parts()
		r.flag("is_hidden", false)
		r.number("column_ordinal", c.ordinal)
		r.sysname("name", c.Name)
		r.flag("is_nullable", !c.NotNull)
		r.typeParticulars("", c.Type)
		r.sysname("collation_name", types.CollationName(c.Type))
		r.userType("")
		r.flag("is_case_sensitive", isCaseSensitive(c.Type))
		r.flag("is_fixed_length_clr_type", false)
		r.nulls("source_", "server", "database", "schema", "table", "column")
		r.flag("is_identity_column", c.IsIdentity)
		r.unknownFlag("is_part_of_unique_key")
		r.flag("is_updateable", !c.IsIdentity && !c.IsComputed && c.Type != types.RowVersion)
		r.flag("is_computed_column", c.IsComputed)
		r.flag("is_sparse_column_set", false)
		r.short("ordinal_in_order_by_list", 0, false)
		r.short("order_by_is_descending", 0, false)
		r.short("order_by_list_length", 0, false)
		r.number("tds_type_id", int64(sent.Code()))
		r.number("tds_length", int64(sent.Size))
		r.numberIf("tds_collation_id", int64(locale), c.Type.Kind == value.Text)
		r.numberIf("tds_collation_sort_id", int64(sortOrder), c.Type.Kind == value.Text)
	})
}

// ParameterDescription is what sp_describe_undeclared_parameters gives for parameters of these names and types.
func ParameterDescription(ctx context.Context, s *session.Session, parameters []rows.Column) *session.Result {
	return listNumbered(ctx, s, parameters, func(r *row, p numberedColumn) {
		sent := tabular.TypeOf(p.Type, true)
		r.number("parameter_ordinal", p.ordinal)
		r.sysname("name", p.Name)
		r.typeParticulars("suggested_", p.Type)
		r.userType("suggested_")
		r.flag("suggested_is_case_sensitive", isCaseSensitive(p.Type))
		r.flag("suggested_is_fixed_length_clr_type", false)
		r.flag("suggested_is_input", true)
		r.flag("suggested_is_output", false)
		r.sysname("formal_parameter_name", "")
		r.number("suggested_tds_type_id", int64(sent.ParameterCode()))
		r.number("suggested_tds_length", int64(sent.Size))
	})
}
