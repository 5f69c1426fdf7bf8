package tsql

import (
	"copyinto/grammar/dialect"
	"copyinto/planner/plan/option"
)

type optionTable = option.Table[options]

var (
	keepNullsOption = flag("KEEPNULLS", "An empty field stays NULL, and does not take the column's default",
		func(o *options) *bool { return &o.keepNulls })
	checkConstraintsOption = flag("CHECK_CONSTRAINTS", "Enforces `CHECK` and foreign keys",
		func(o *options) *bool { return &o.checkConstraints })
	fireTriggersOption = flag("FIRE_TRIGGERS", "Runs insert triggers, once a batch",
		func(o *options) *bool { return &o.fireTriggers })
)

var serverBulkInsert = &optionTable{Owner: "BULK INSERT", Errors: optionErrors, Entries: []entry{
	formatOption("FORMAT", "", "Reads quoted fields, and insists on the number of fields", formatCSV),
	fieldTerminatorOption(`'\t', or ',' in CSV`),
	rowTerminatorOption("LF or CRLF"),
	fieldQuoteOption, firstRowOption, lastRowOption, codePageOption, dataFileTypeOption, formatFileOption,
	maxErrorsOption("10"), errorFileOption,
	{Name: "BATCHSIZE", Takes: count, Otherwise: "the whole file", Doc: "Commits after so many records of the file",
		Apply: func(o *options, v option.Value) { o.batchSize = v.Int() }},
	keepNullsOption,
	flag("KEEPIDENTITY", "Stores the file's values in an identity column",
		func(o *options) *bool { return &o.keepIdentity }),
	checkConstraintsOption, fireTriggersOption,
	dataSourceOption, formatSourceOption, errorSourceOption,
	tabLockOption, orderOption, rowsPerBatchOption, kilobytesPerBatchOption,
}}

var fabricBulkInsert = &optionTable{Owner: "BULK INSERT", Errors: optionErrors, Entries: []entry{
	formatOption("FORMAT", "'CSV'", "The type of the files", formatCSV, formatParquet),
	fieldTerminatorOption("','"),
	rowTerminatorOption("CRLF, LF or CR"),
	fieldQuoteOption, firstRowOption, lastRowOption, codePageOption, dataFileTypeOption, formatFileOption,
	maxErrorsOption("10"), errorFolderOption, keepNullsOption,
	dataSourceOption, formatSourceOption, errorSourceOption,
	ignoredByFabric("BATCHSIZE", count),
	ignoredByFabric("KEEPIDENTITY", option.Nothing),
	ignoredByFabric("CHECK_CONSTRAINTS", option.Nothing),
	ignoredByFabric("FIRE_TRIGGERS", option.Nothing),
	ignoredByFabric("ORDER", option.Group),
	tabLockOption, rowsPerBatchOption, kilobytesPerBatchOption,
}}

var copyInto = &optionTable{Owner: "COPY INTO", Errors: optionErrors, Entries: []entry{
	formatOption("FILE_TYPE", "'CSV'", "The type of the files. ORC is **not supported**",
		formatCSV, formatJSONL, formatParquet, "ORC"),
	{Name: "FILE_FORMAT", Takes: option.Name, Doc: "Takes the type of the files from an external file format"},
	fieldTerminatorOption("','"),
	rowTerminatorOption("CRLF, LF or CR"),
	fieldQuoteOption, firstRowOption,
	{Name: "ENCODING", Takes: option.Quoted("UTF8", "UTF16"), Otherwise: "'UTF8'", Doc: "The files' character set",
		Apply: func(o *options, v option.Value) { o.codePage = v.Text }},
	{Name: "DATEFORMAT", Takes: option.Quoted("mdy", "dmy", "ymd", "ydm", "myd", "dym"), Otherwise: "as SET DATEFORMAT",
		Doc: "The order of a date's numbers", Apply: func(o *options, v option.Value) { o.dateOrder = v.Text }},
	compressionOption("COMPRESSION"), parserOption,
	{
		Name:    "MATCH_COLUMN_COUNT",
		Takes:   onOrOff,
		Default: "'OFF'",
		Doc:     "A record with more or fewer fields than the table fails the load",
		Apply:   func(o *options, v option.Value) { o.matchColumnCount = v.Bool() },
	},
	maxErrorsOption("0"), errorFolderOption,
	{Name: "IDENTITY_INSERT", Takes: onOrOff, Default: "'OFF'", Doc: "Stores the files' values in an identity column",
		Apply: func(o *options, v option.Value) { o.keepIdentity = v.Bool() }},
	{
		Name:    "AUTO_CREATE_TABLE",
		Takes:   onOrOff,
		Default: "'OFF'",
		Doc:     "Creates a missing table from a Parquet file's schema",
		Apply:   func(o *options, v option.Value) { o.autoCreate = v.Bool() },
	},
	{
		Name:   "CREDENTIAL",
		Takes:  credential,
		Secret: true,
		Doc:    "Used for a location that is not mounted, and never stored",
		Apply:  func(o *options, v option.Value) { o.credential = v.Named() },
	},
	{
		Name:   "ERRORFILE_CREDENTIAL",
		Takes:  credential,
		Secret: true,
		Doc:    "As `CREDENTIAL`, for the location of `ERRORFILE`",
		Apply:  func(o *options, v option.Value) { o.errorCredential = v.Named() },
	},
}}

// The options that read a whole file as one value.
const (
	singleBlob  = "SINGLE_BLOB"
	singleClob  = "SINGLE_CLOB"
	singleNClob = "SINGLE_NCLOB"
)

func openRowsetTable(errorFile entry, own ...entry) *optionTable {
	return &optionTable{Owner: "OPENROWSET", Errors: optionErrors, Entries: append([]entry{
		formatOption("FORMAT", "by extension", "The type of the files. Delta is **not supported**",
			formatCSV, formatJSONL, formatParquet, "DELTA"),
		fieldTerminatorOption("','"),
		rowTerminatorOption("LF or CRLF"),
		fieldQuoteOption, firstRowOption, lastRowOption, codePageOption, dataFileTypeOption, formatFileOption,
		maxErrorsOption("10"), errorFile,
		{Name: singleBlob, Takes: option.Nothing, Doc: "The whole file as one `varbinary(max)`, named `BulkColumn`"},
		{Name: singleClob, Takes: option.Nothing, Doc: "The whole file as one `varchar(max)`, named `BulkColumn`"},
		{Name: singleNClob, Takes: option.Nothing, Doc: "A UTF-16 file as one `nvarchar(max)`, named `BulkColumn`"},
		dataSourceOption, formatSourceOption, errorSourceOption, rowsPerBatchOption,
	}, own...)}
}

var (
	serverOpenRowset = openRowsetTable(errorFileOption,
		entry{
			Name: "ORDER", Takes: option.Group, Apply: orderOption.Apply,
			Doc: "The column aliases by which the file is sorted. A row out of that order fails the query",
		},
		entry{Name: "UNIQUE", Takes: option.Nothing, Doc: "After `ORDER`: a repeated key fails the query too"})
	fabricOpenRowset = openRowsetTable(errorFolderOption,
		entry{
			Name:    "HEADER_ROW",
			Takes:   option.Boolean,
			Default: "FALSE",
			Doc:     "Takes the columns' names from the record at `FIRSTROW`",
			Apply:   func(o *options, v option.Value) { o.headerRow = v.Bool() },
		},
		entry{Name: "ESCAPECHAR", Takes: nonEmpty, Doc: "Makes the next character data, unless it is the quote",
			Apply: func(o *options, v option.Value) { o.escape = unescape(v.Text) }},
		parserOption, compressionOption("DATA_COMPRESSION"),
		errorFileEntry("ERRORFILE_LOCATION", "Synapse's name for `ERRORFILE`"),
		entry{Name: "ROWSET_OPTIONS", Takes: option.Text,
			NoEffect: "a file that changes while it is read fails the query"})
)

var (
	bulkInsertTables = dialect.Table[*optionTable]{
		dialect.SQLServer: serverBulkInsert,
		dialect.Fabric:    fabricBulkInsert,
		dialect.Synapse:   fabricBulkInsert,
	}
	openRowsetTables = dialect.Table[*optionTable]{
		dialect.SQLServer: serverOpenRowset,
		dialect.Fabric:    fabricOpenRowset,
		dialect.Synapse:   fabricOpenRowset,
	}
)
