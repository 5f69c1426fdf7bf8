package noeffect

import (
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

func notRecognized(number, state int, text string) *diag.Kind {
	return &diag.Kind{TSQL: diag.TSQL{Number: number, Level: 15, State: state, Text: text, Reach: diag.ReachScope}}
}

var (
	errProperty  = &diag.Kind{Snowflake: diag.Compilation(1420, "22023", "invalid property '{1}' for '{2}'")}
	errParameter = &diag.Kind{Snowflake: diag.Compilation(1006, "22023", "invalid parameter '{1}'")}

	errOption        = notRecognized(155, 1, "'{1}' is not a recognized {2} option.")
	errSetOption     = notRecognized(195, 5, "'{1}' is not a recognized SET option.")
	errCommandOption = notRecognized(195, 4, "'{1}' is not a recognized option.")
	errTableHint     = notRecognized(321, 1, `"{1}" is not a recognized table hints option.`)
	errCommand       = diag.ServerKind(2526, 3, diag.ReachStatement,
		"Incorrect DBCC statement. Check the documentation for the correct DBCC syntax and options.")
)

// Snowflake's places.
var (
	snowflakeStatements = &Place{title: "Statements"}
	snowflakeKinds      = &Place{title: "`CREATE`, `ALTER` and `DROP`"}

	// SessionParameters are what ALTER SESSION sets.
	SessionParameters = &Place{
		title: "Session parameters", unknown: errParameter,
		acted: `AUTOCOMMIT, BINARY_INPUT_FORMAT, BINARY_OUTPUT_FORMAT, DATE_INPUT_FORMAT, DATE_OUTPUT_FORMAT,
			ERROR_ON_NONDETERMINISTIC_MERGE, ERROR_ON_NONDETERMINISTIC_UPDATE, QUERY_TAG,
			QUOTED_IDENTIFIERS_IGNORE_CASE, TIME_INPUT_FORMAT, TIME_OUTPUT_FORMAT, TIMESTAMP_INPUT_FORMAT,
			TIMESTAMP_LTZ_OUTPUT_FORMAT, TIMESTAMP_NTZ_OUTPUT_FORMAT, TIMESTAMP_OUTPUT_FORMAT,
			TIMESTAMP_TZ_OUTPUT_FORMAT, TIMEZONE, WEEK_START`,
		lacked: "SEARCH_PATH, CSV_TIMESTAMP_FORMAT, JSON_TIMESTAMP_FORMAT",
	}
	accounts = &Place{
		title: "Accounts and users", acted: "RENAME TO name", joining: "SET, UNSET, WITH, FORCE",
		also: []*Place{SessionParameters, snowflakeNamespaces},
	}
	governance = &Place{
		title: "Tables, views and other objects", noun: "TAG", unknown: errProperty,
		acted: "COMMENT", joining: "SET, UNSET, WITH, ALTER|MODIFY COLUMN name, ALTER|MODIFY name, COLUMN name",
		lacked: `MASKING|PROJECTION|AGGREGATION|JOIN POLICY ..., ADD ROW ACCESS POLICY ..., ROW ACCESS POLICY ...,
			ADD STORAGE LIFECYCLE POLICY ..., STORAGE LIFECYCLE POLICY ..., ADD PRIVACY POLICY ...`,
	}
	tags = &Place{title: "Tags", acted: "RENAME TO name", also: []*Place{governance}}

	snowflakeNamespaces = &Place{
		title: "Databases and schemas", noun: "DATABASE", unknown: errProperty, also: []*Place{governance},
		lacked: `FROM SHARE|LISTING|BACKUP|SNAPSHOT ..., AS ..., AT|BEFORE ..., REFRESH, PRIMARY, LINKED_CATALOG,
			IGNORE TABLES ...`,
	}
	snowflakeTables = &Place{
		title: "Tables and views", noun: "TABLE", unknown: errProperty, also: []*Place{governance},
		acted:  "CHANGE_TRACKING, ENABLE_SCHEMA_EVOLUTION, STAGE_FILE_FORMAT, STAGE_COPY_OPTIONS",
		lacked: "DROP UNIQUE ..., DROP FOREIGN KEY ...",
	}
	snowflakeViews = &Place{
		noun: "VIEW", unknown: errProperty, also: []*Place{snowflakeTables},
		lacked: "SUSPEND",
	}
	dynamicTables = &Place{
		title: "Dynamic tables", noun: "DYNAMIC TABLE", unknown: errProperty, also: []*Place{snowflakeTables},
		acted: "TARGET_LAG, LAG, SCHEDULER, INITIALIZE", lacked: "EXECUTE AS ...",
	}
	tasks = &Place{
		title: "Tasks", noun: "TASK", unknown: errProperty, also: []*Place{SessionParameters, governance},
		acted: "CONFIG, FINALIZE, SCHEDULE",
	}
	snowflakeProcedures = &Place{
		title: "Procedures", noun: "PROCEDURE", unknown: errProperty, also: []*Place{governance},
		lacked: "EXECUTE AS ..., RENAME TO ...",
	}
	functions = &Place{
		title: "Functions", noun: "FUNCTION", unknown: errProperty, also: []*Place{governance},
	}
	stageRefreshes = &Place{title: "`ALTER STAGE`", noun: "STAGE", unknown: errProperty}
	shows          = &Place{
		title: "`SHOW`", unknown: grammar.Syntax,
		lacked: "WITH ..., ROOT ONLY, FOR|IN|OF|ON|TO ...",
	}
)

// T-SQL's places.
var (
	tsqlStatements = &Place{title: "Statements", lacked: "EXEC|EXECUTE AS USER|LOGIN ..."}
	tsqlKinds      = &Place{title: "`CREATE`, `ALTER` and `DROP`"}

	// SetOptions are what SET sets.
	SetOptions = &Place{
		title: "`SET`", unknown: errSetOption,
		acted: `ANSI_PADDING, CURSOR_CLOSE_ON_COMMIT, DATEFIRST, DATEFORMAT, FMTONLY, IDENTITY_INSERT,
			IMPLICIT_TRANSACTIONS, LANGUAGE, NOCOUNT, NOEXEC, QUOTED_IDENTIFIER, TEXTSIZE,
			TRANSACTION ISOLATION LEVEL, XACT_ABORT`,
		lacked: "ANSI_DEFAULTS, AUTOCOMMIT, DISABLE_DEF_CNST_CHK, OFFSETS",
	}
	// commands are DBCC's.
	commands = &Place{
		title: "`DBCC`", unknown: errCommand,
		acted: "CHECKCONSTRAINTS, DBREINDEX",
		lacked: `CLONEDATABASE, DBINFO, HELP, IND, INPUTBUFFER, LOG, LOGINFO, MEMORYSTATUS, OPENTRAN, OUTPUTBUFFER,
			PAGE, PDW_SHOW*, PROCCACHE, SHOW_STATISTICS, SHOWCONTIG, SHOWFILESTATS, SHOWRESULTCACHESPACEUSED, SQLPERF,
			TRACESTATUS, USEROPTIONS, WRITEPAGE`,
	}
	commandOptions = &Place{
		title: "`DBCC ... WITH`", unknown: errCommandOption,
		acted: "ALL_CONSTRAINTS, ALL_ERRORMSGS, NO_INFOMSGS", lacked: "TABLERESULTS, ESTIMATEONLY",
	}
	// SystemProcedures are run by EXEC.
	SystemProcedures = &Place{title: "`EXEC`"}
	// ServerOptions are what sp_configure and sp_dboption set.
	ServerOptions = &Place{title: "`sp_configure`, `sp_dboption`"}

	tsqlNamespaces = &Place{
		title: "Databases and schemas", unknown: grammar.Syntax,
		acted: "COLLATE name", joining: "CURRENT, SET, WITH, ON, OFF",
		lacked: `READ_ONLY, OFFLINE, EMERGENCY, NUMERIC_ROUNDABORT ON, RECURSIVE_TRIGGERS ON, CURSOR_DEFAULT LOCAL,
			MODIFY NAME, MODIFY FILEGROUP ..., FOR ATTACH|ATTACH_REBUILD_LOG ..., AS ..., DEFAULT_LANGUAGE,
			REMOTE_DATA_ARCHIVE, FAILOVER, FORCE_FAILOVER_ALLOW_DATA_LOSS, TIMESTAMP, SUSPEND_FOR_SNAPSHOT_BACKUP`,
	}
	fleeting = &Place{
		title: "Just before `SET ONLINE` or `DROP DATABASE`", unknown: grammar.Syntax, also: []*Place{tsqlNamespaces},
	}
	tsqlTables = &Place{
		title: "Tables", noun: "CREATE TABLE", unknown: errOption, also: []*Place{indexes},
		lacked: `SWITCH ..., FILETABLE_*, ENABLE|DISABLE FILETABLE_NAMESPACE, REMOTE_DATA_ARCHIVE`,
	}
	indexes = &Place{
		title: "Indexes and keys", noun: "CREATE INDEX", unknown: errOption,
		acted: "IGNORE_DUP_KEY, DROP_EXISTING", joining: "WITH, MINUTES",
	}
	// TableHints follow a table's name. Those that are acted on make a transaction take the write lock.
	TableHints = &Place{
		title: "Table hints", unknown: errTableHint,
		acted: "HOLDLOCK, REPEATABLEREAD, SERIALIZABLE, SNAPSHOT, TABLOCKX, UPDLOCK, XLOCK",
	}
	insertHints = &Place{
		unknown: errTableHint, also: []*Place{TableHints},
		acted: "KEEPIDENTITY, KEEPDEFAULTS, IGNORE_CONSTRAINTS, IGNORE_TRIGGERS",
	}
	// QueryHints follow OPTION.
	QueryHints  = &Place{title: "`OPTION`", unknown: grammar.Syntax, acted: "MAXRECURSION", lacked: "FOR TIMESTAMP ..."}
	valuesHints = &Place{unknown: grammar.Syntax, also: []*Place{QueryHints}, lacked: "MAXRECURSION"}
)

// keywords are the words that the grammar passes over in either vendor's statements.
var keywords = &Place{title: "Keywords"}

const collateEach = "write COLLATE on each column"

// hints say what to type in place of something that is lacked.
var hints = map[string]string{
	"DEFAULT_DDL_COLLATION": collateEach,
	"COMPATIBILITY_LEVEL":   "leave it out: conversions follow the rules of level 130 and later",
	"ANSI_DEFAULTS":         "set the options that it stands for one by one",
	"PIPE_EXECUTION_PAUSED": "set it on each pipe",
}
