package types

import (
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
)

const (
	// snowflakeText is the length that Snowflake shows for a bare VARCHAR.
	snowflakeText    = 16777216
	snowflakeMaxText = 134217728
	maxInRowBytes    = 8000
)

// arguments says what may follow a type's name.
type arguments uint8

const (
	nothing arguments = iota
	precisionAndScale
	length
	fractionDigits
	mantissaBits
)

// entry is a type's name. Its base has the arguments' defaults; a text's unit and collation come from the dialect.
type entry struct {
	base    value.Type
	takes   arguments
	aliases []string
}

var (
	snowflake = &sets[dialect.Snowflake]
	sqlServer = &sets[dialect.SQLServer]
)

var snowflakeNames = map[string]entry{
	"number": {number38, precisionAndScale, []string{"decimal", "dec", "numeric"}},
	"int":    {number38, nothing, []string{"integer", "bigint", "smallint", "tinyint", "byteint"}},
	"float": {
		snowflake.Float,
		mantissaBits,
		[]string{"float4", "float8", "double", "double precision", "real"},
	},
	"varchar": {
		snowflake.Text,
		length,
		[]string{
			"string", "text", "varchar2", "nvarchar", "nvarchar2", "char varying", "character varying",
			"nchar varying",
		},
	},
	"char":    {value.Type{Kind: value.Text, Name: "VARCHAR", Length: 1}, length, []string{"character", "nchar"}},
	"binary":  {snowflake.Binary, length, []string{"varbinary"}},
	"boolean": {snowflake.Boolean, nothing, nil},
	"date":    {snowflake.Date, nothing, nil},
	"time":    {snowflake.Time, fractionDigits, nil},
	"timestamp_ntz": {
		snowflake.Timestamp,
		fractionDigits,
		[]string{"timestamp", "datetime", "timestampntz", "timestamp without time zone"},
	},
	"timestamp_ltz": {snowflake.Instant, fractionDigits, []string{"timestampltz", "timestamp with local time zone"}},
	"timestamp_tz":  {snowflake.Zoned, fractionDigits, []string{"timestamptz", "timestamp with time zone"}},
	"variant":       {Variant, nothing, nil},
	"object":        {Object, nothing, nil},
	"array":         {Array, nothing, nil},
}

var tsqlNames = map[string]entry{
	"bit":        {sqlServer.Boolean, nothing, nil},
	"tinyint":    {TinyInt, nothing, nil},
	"smallint":   {SmallInt, nothing, nil},
	"int":        {Int, nothing, []string{"integer"}},
	"bigint":     {BigInt, nothing, nil},
	"decimal":    {sqlServer.Declared, precisionAndScale, []string{"dec"}},
	"numeric":    {value.Type{Kind: value.Decimal, Name: "numeric", Precision: 18}, precisionAndScale, nil},
	"money":      {Money, nothing, nil},
	"smallmoney": {SmallMoney, nothing, nil},
	"float":      {sqlServer.Float, mantissaBits, []string{"double precision"}},
	"real":       {Real, nothing, nil},
	"char": {
		value.Type{Kind: value.Text, Name: "char", Length: 1, Padded: true},
		length,
		[]string{"character"},
	},
	"varchar": {
		value.Type{Kind: value.Text, Name: "varchar", Length: 1},
		length,
		[]string{"char varying", "character varying"},
	},
	"text":  {value.Type{Kind: value.Text, Name: "text"}, nothing, nil},
	"nchar": {national("nchar", 1, true), length, []string{"national char", "national character"}},
	"nvarchar": {
		national("nvarchar", 1, false),
		length,
		[]string{"national char varying", "national character varying"},
	},
	"ntext":       {NText, nothing, []string{"national text"}},
	"sysname":     {national("nvarchar", 128, false), nothing, nil},
	"sql_variant": {national("sql_variant", 4000, false), nothing, nil},
	"xml":         {national("xml", 0, false), nothing, nil},
	"json":        {national("json", 0, false), nothing, nil},
	"binary":      {value.Type{Kind: value.Binary, Name: "binary", Length: 1, Padded: true}, length, nil},
	"varbinary": {
		value.Type{Kind: value.Binary, Name: "varbinary", Length: 1},
		length,
		[]string{"binary varying"},
	},
	"image":            {Image, nothing, nil},
	"rowversion":       {RowVersion, nothing, []string{"timestamp"}},
	"hierarchyid":      {HierarchyID, nothing, nil},
	"geography":        {Geography, nothing, nil},
	"geometry":         {Geometry, nothing, nil},
	"date":             {sqlServer.Date, nothing, nil},
	"time":             {sqlServer.Time, fractionDigits, nil},
	"datetime":         {DateTime, nothing, nil},
	"smalldatetime":    {SmallDateTime, nothing, nil},
	"datetime2":        {sqlServer.Timestamp, fractionDigits, nil},
	"datetimeoffset":   {sqlServer.Zoned, fractionDigits, nil},
	"uniqueidentifier": {sqlServer.UUID, nothing, nil},
}

func national(name string, length int, padded bool) value.Type {
	return value.Type{Kind: value.Text, Name: name, Length: length, Unit: value.UTF16Units, Padded: padded}
}

// vendor is what one dialect's types allow.
type vendor struct {
	names     map[string]entry
	maxScale  int
	maxLength int
	// castLength replaces a missing length in a cast; 0 keeps the type's default.
	castLength int
	// unstorable maps the types that a table cannot have to the one to use.
	unstorable map[string]string
	// errUnstorable takes such a type and its column.
	errUnstorable *diag.Kind
}

var vendors = dialect.Table[vendor]{
	dialect.Snowflake: {names: snowflakeNames, maxScale: MaxPrecision - 1, maxLength: snowflakeMaxText},
	dialect.SQLServer: {names: tsqlNames, maxScale: MaxPrecision, maxLength: maxInRowBytes, castLength: 30},
	dialect.Synapse: {
		names: tsqlNames, maxScale: MaxPrecision, maxLength: maxInRowBytes, castLength: 30,
		errUnstorable: errNotInSynapse,
		unstorable: map[string]string{
			"text":        "varchar(max)",
			"ntext":       "nvarchar(max)",
			"sql_variant": "nvarchar(4000)",
			"xml":         "nvarchar(max)",
			"json":        "nvarchar(max)",
			"image":       "varbinary(max)",
			"rowversion":  "datetime2",
			"hierarchyid": "nvarchar(4000)",
			"geography":   "varbinary(max)",
			"geometry":    "varbinary(max)",
		},
	},
	dialect.Fabric: {
		names: tsqlNames, maxScale: MaxPrecision, maxLength: maxInRowBytes, castLength: 30,
		errUnstorable: errNotInFabric,
		unstorable: map[string]string{
			"tinyint":        "smallint",
			"money":          "decimal(19,4)",
			"smallmoney":     "decimal(10,4)",
			"datetime":       "datetime2(3)",
			"smalldatetime":  "datetime2(0)",
			"datetimeoffset": "datetime2(6)",
			"nchar":          "char",
			"nvarchar":       "varchar",
			"text":           "varchar(max)",
			"ntext":          "varchar(max)",
			"sql_variant":    "varchar(8000)",
			"xml":            "varchar(max)",
			"json":           "varchar(max)",
			"image":          "varbinary(max)",
			"binary":         "varbinary",
			"rowversion":     "varbinary(8)",
			"hierarchyid":    "varbinary(892)",
			"geography":      "varbinary(max)",
			"geometry":       "varbinary(max)",
		},
	},
}

// The large types that came before (max).
var (
	NText = national("ntext", 0, false)
	Image = value.Type{Kind: value.Binary, Name: "image"}
)
