package wording

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// warnHazard takes the count of rows, the cause, the first place, and what the server does.
var warnHazard = &diag.Kind{Text: "{1} {2} (first at {3}): {4}"}

// hazardText words one hazard. The cause follows a count of rows.
type hazardText struct {
	cause, server string
	// fix is the same for every statement, unless fixes has one for it.
	fix   string
	fixes fixes
}

// family is a set of statements that share their options.
type family uint8

const (
	snowflakeOptions family = iota
	bulkOptions
	copyOptions
	synapseCopyOptions
	externalOptions
	commandFlags
	familyCount
)

type fixes [familyCount]string

var usualFamilies = dialect.Table[family]{
	dialect.Snowflake: snowflakeOptions,
	dialect.SQLServer: bulkOptions,
	dialect.Fabric:    bulkOptions,
	dialect.Synapse:   bulkOptions,
}

var copyFamilies = dialect.Table[family]{dialect.Fabric: copyOptions, dialect.Synapse: synapseCopyOptions}

func familyOf(p *plan.Load) family {
	switch p.Statement {
	case plan.LoadCommand:
		return commandFlags
	case plan.FabricCopy:
		return copyFamilies[p.Dialect]
	case plan.ExternalTable, plan.HadoopTable:
		return externalOptions
	}
	return usualFamilies[p.Dialect]
}

const listInOrder = "list the columns in the file's order"

var hazardTexts = [fault.HazardCount]hazardText{
	fault.LineEnding: {
		cause:  "ending in CR LF",
		server: "the server expects LF alone, and leaves the CR in the last field",
		fix:    "write ROWTERMINATOR = '0x0d0a'",
	},
	fault.CodePage: {
		cause:  "with text beyond ASCII",
		server: "the server reads it in its OEM code page",
		fix:    "name the file's code page, as in CODEPAGE = '65001'",
	},
	fault.UTF8InCodePage: {
		cause:  "with UTF-8 text",
		server: "the server garbles it in the code page that the statement names",
		fix:    "write CODEPAGE = '65001'",
		fixes:  fixes{snowflakeOptions: "write ENCODING = 'UTF8'"},
	},
	fault.ReplacedCharacters: {
		cause:  "with characters outside the column's code page",
		server: "the server stores look-alikes or ? in a varchar",
		fix:    "make the column nvarchar",
	},
	fault.VanishingRow: {
		cause:  "ending the file in an empty field",
		server: "the server drops such a row",
		fix:    "end the file with a row terminator",
	},
	fault.ShortHeader: {
		cause:  "skipped with too few fields",
		server: "the server counts fields and not lines, so it skips data too",
		fix:    "remove the line from the file",
	},
	fault.TimestampUnit: {
		cause:  "with a Parquet time of a logical type",
		server: "the server reads it in the wrong unit",
		fix:    "add USE_LOGICAL_TYPE = TRUE",
	},
	fault.HugeValue: {
		cause:  "with a value of more than 1 MB",
		server: "the server refuses it in a CSV file",
		fix:    "load it from Parquet",
	},
	fault.DeclaredEncoding: {
		cause:  "of XML that is not in UTF-8",
		server: "the server reads only UTF-8",
		fix:    "convert the file",
	},

	fault.ShortRow: {
		cause:  "with too few fields",
		server: "the server reads on into the next line",
		fix:    "check FIELDTERMINATOR, or load through a view or a format file",
	},
	fault.QuotedTerminator: {
		cause:  "with a terminator inside quotes",
		server: "the server splits the field there",
		fix:    "add FORMAT = 'CSV'",
	},
	fault.CarriageReturn: {
		cause:  "ending in CR LF",
		server: "the server leaves the CR in the last field",
		fix:    "write ROWTERMINATOR = '0x0d0a'",
	},
	fault.NotUTF8: {
		cause:  "with bytes that are not UTF-8",
		server: "the server garbles them",
		fix:    "name the file's code page, as in CODEPAGE = '1252'",
	},
	fault.EpochDate: {
		cause:  "with a date in digits only",
		server: "the server reads it as seconds since 1970",
		fix:    "add DATE_FORMAT or TIMESTAMP_FORMAT = 'YYYYMMDD'",
	},

	fault.QuotesKept: {
		cause:  "with a field in quotes",
		server: "the quotes are loaded as data",
		fix:    "add FORMAT = 'CSV'",
		fixes: fixes{
			snowflakeOptions: `add FIELD_OPTIONALLY_ENCLOSED_BY = '"'`, commandFlags: `add --quote '"'`,
			externalOptions: `add STRING_DELIMITER = '"' to the file format`,
		},
	},
	fault.HeaderLoaded: {
		cause:  "naming the columns",
		server: "a header is loaded as data",
		fix:    "add FIRSTROW = 2",
		fixes: fixes{
			snowflakeOptions: "add SKIP_HEADER = 1", commandFlags: "add --first-row 2",
			externalOptions: "add FIRST_ROW = 2 to the file format",
		},
	},
	fault.SurplusJoined: {
		cause:  "with surplus fields",
		server: "they are joined to the last column",
		fix:    "add columns, or drop the fields with a format file",
	},
	fault.SurplusDropped: {
		cause:  "with surplus fields",
		server: "they are dropped",
		fix:    "add columns for them",
		fixes:  fixes{copyOptions: "add MATCH_COLUMN_COUNT = 'ON' to refuse such rows, or a column list to mean it"},
	},
	fault.LinesJoined: {
		cause:  "made of several short lines",
		server: "they are loaded as one, with a line break in a value",
		fix:    "check that they are not rows with too few fields",
	},
	fault.FieldsMissing: {
		cause:  "with too few fields",
		server: "the missing ones are NULL",
		fix:    "check the field terminator",
		fixes: fixes{
			snowflakeOptions: "check FIELD_DELIMITER, or add ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE to mean it",
			copyOptions:      "add MATCH_COLUMN_COUNT = 'ON' to refuse such rows",
		},
	},
	fault.BlankLine: {
		cause:  "from a blank line",
		server: "every field is NULL",
		fix:    "remove the line from the file",
		fixes:  fixes{snowflakeOptions: "add SKIP_BLANK_LINES = TRUE"},
	},
	fault.StrayEscape: {
		cause:  "with backslashes that are data",
		server: "one before a delimiter or another backslash is dropped",
		fix:    "add ESCAPE_UNENCLOSED_FIELD = NONE",
	},
	fault.WideText: {
		cause:  "starting a file in UTF-16",
		server: "its text is loaded with a NUL after each letter",
		fix:    "save the file with a byte-order mark, or as UTF-8",
		fixes: fixes{
			snowflakeOptions: "add ENCODING = 'UTF16'", copyOptions: "add ENCODING = 'UTF16'",
			synapseCopyOptions: "add ENCODING = 'UTF16'", externalOptions: "add ENCODING = 'UTF16' to the file format",
		},
	},
	fault.DigitsLost: {
		cause:  "with more digits than the column's scale",
		server: "the surplus digits are rounded",
		fix:    "give the column a larger scale",
	},
	fault.ShortYear: {
		cause:  "with a year of two digits",
		server: "it is taken as written, in the first century",
		fix:    "give a format with YY",
		fixes:  fixes{snowflakeOptions: "add a DATE_FORMAT or TIMESTAMP_FORMAT with YY"},
	},
	fault.DayNumber: {
		cause:  "with a date of five digits",
		server: "it is read as seconds since 1970",
		fix:    "if it is a spreadsheet's day number, load it as a number and add it to 1899-12-30",
	},
	fault.HeaderOrder: {
		cause:  "naming the columns in another order",
		server: "the values below it go by position",
		fix:    "load through a view or a format file in the file's order",
		fixes:  fixes{snowflakeOptions: listInOrder, copyOptions: listInOrder},
	},
	fault.UnmatchedColumn: {
		cause:  "with no field of a column's name",
		server: "the column is left NULL",
		fix:    "check the names in the file against the table's",
	},
	fault.UncheckedConstraints: {
		cause:  "loaded unchecked",
		server: "CHECK constraints and foreign keys are skipped",
		fix:    "add CHECK_CONSTRAINTS",
	},
	fault.UnreadValue: {
		cause:  "with a value in a field that has no name",
		server: "it is not loaded",
		fix:    "give the field a column, and its name in any header",
	},
	fault.NotAnObject: {
		cause:  "with JSON that is not an object",
		server: "its value is not loaded, and every field is NULL",
		fix:    "give the value a key",
	},
}

// hazardTextOf applies the table, and then what depends on the plan.
func hazardTextOf(p *plan.Load, h fault.Hazard) hazardText {
	text := hazardTexts[h]
	switch {
	case h == fault.LineEnding && strings.HasSuffix(p.ServerRowTerminator, "\r\n"):
		text = hazardText{
			cause:  "ending in LF alone",
			server: "the server expects CR LF, and runs such lines together",
			fix:    "write ROWTERMINATOR = '0x0a'",
		}
	case h == fault.UTF8InCodePage && p.Format.Type == plan.WholeFile:
		text.server = "the server garbles it in the database's code page"
		text.fix = "read the file as SINGLE_BLOB, or in UTF-16 as SINGLE_NCLOB"
	case h == fault.UTF8InCodePage && p.Format.Type == plan.BulkCopy:
		text.server = "the server garbles it in the code page that the client names"
		text.fix = "make the column nvarchar, or have the client encode its text"
	case h == fault.UTF8InCodePage && p.Bulk.PageFromCollation:
		text.server = "the server garbles it in the code page of the format file's collation"
		text.fix = `write "" in place of each collation, and CODEPAGE = '65001'`
	case h == fault.DigitsLost && p.Rules.CutDigits:
		text.server = "the surplus digits are cut off"
	case h == fault.UnreadValue && p.Format.Type == plan.JSON:
		text = hazardText{
			cause:  "with a key that has no column",
			server: "its value is not loaded",
			fix:    "add a column for it",
		}
	}
	if h == fault.LineEnding {
		// A longer terminator keeps what comes before its line ending.
		lead := strings.TrimRight(p.ServerRowTerminator, "\r\n")
		text.fix = strings.Replace(text.fix, "'0x", "'0x"+hex.EncodeToString([]byte(lead)), 1)
	}
	text.fix = cmp.Or(text.fixes[familyOf(p)], text.fix)
	return text
}

// Hazard words the warning about a hazard that was first met in file.
func Hazard(p *plan.Load, file *files.File, s fault.Sighting) *diag.Error {
	text, place := hazardTextOf(p, s.Hazard), FileName(p, file)
	if s.Line > 0 {
		place += ":" + strconv.FormatInt(s.Line, 10)
	}
	if column := ColumnName(p, &fault.Fault{Column: s.Column}); column != "" {
		place += ", column " + column
	}
	if s.Hazard.Damages() && !p.Settings.Exact {
		if s.Hazard.Rejects() {
			text.server = "rejected here, but " + text.server
		} else {
			text.server = "read right here, but " + text.server
		}
	}
	return warnHazard.New(session.Count(s.Rows, "row"), text.cause, place, text.server).WithHint(text.fix)
}

// Gist is what a warning has in common with others that say the same of other rows, files or columns.
func Gist(warning *diag.Error) string {
	if warning.Kind == warnHazard {
		return "rows " + warning.Args[1] + ": " + warning.Args[3]
	}
	return warning.Error()
}
