package snowflake

import (
	"copyinto/grammar/diag"
	"copyinto/planner/plan/option"
)

// refusal is a statement that Snowflake does not compile. Code is 0 where only the text is known.
func refusal(ours string, code int, state, theirs string) *diag.Kind {
	return &diag.Kind{
		Text:      ours,
		Snowflake: diag.Snowflake{Code: code, State: state, Text: "SQL compilation error:" + theirs},
	}
}

var (
	errUnknownOption = refusal(option.UnknownText, 0, "", "\ninvalid parameter '{1}'")
	errBadValue      = refusal(option.BadValueText, 1008, "22023", "\ninvalid value [{3}] for parameter '{1}'")
	errCopyConflict  = refusal("{1} is given twice, with different values", 0, "",
		" conflicting values for copy option '{1}'")
	errFormatRepeat = refusal(option.DuplicateText, 0, "", " conflicting values file format parameter '{1}'")
	errOtherType    = refusal("a {2} format has no option {1}", 0, "",
		"\nOption {1} is not valid for file format type {2}.")

	errValidateTransform = refusal("VALIDATION_MODE cannot check a COPY that has a SELECT", 0, "",
		"\nVALIDATION_MODE does not support COPY with transform.")
	errValidateByName = refusal("VALIDATION_MODE cannot check a COPY that matches columns by name", 2353, "0A000",
		"\nMATCH_BY_COLUMN_NAME cannot be used with the VALIDATION_MODE because VALIDATION_MODE does not support COPY with transform.")
	errByNameTransform = refusal("a COPY cannot both match columns by name and have a SELECT", 0, "",
		" match_by_column_name is not supported with copy transform.")
	errByNameNoHeader = refusal("matching a CSV file's columns by name needs PARSE_HEADER = TRUE", 0, "",
		" match_by_column_name option is not supported for file format CSV without PARSE_HEADER = TRUE")
	errHeaderUnused = refusal("PARSE_HEADER serves only INFER_SCHEMA and MATCH_BY_COLUMN_NAME", 0, "",
		` Invalid file format "PARSE_HEADER" is only allowed for CSV INFER_SCHEMA and MATCH_BY_COLUMN_NAME`)
	errNotSimple = refusal("the SELECT of a COPY cannot have {1}", 2098, "0A000",
		" COPY statement only supports simple SELECT from stage statements for import.")
	errWidth = refusal("the SELECT gives {2} values for {1} columns", 2020, "21S01",
		"\nInsert value list does not match column list expecting {1} but got {2}")
	errOneVariant = refusal("a {1} record is one value, so it needs one VARIANT, OBJECT or ARRAY column", 2019, "0A000",
		"\n{1} file format can produce one and only one column of type variant, object, or array. "+
			"Load data into separate columns using the MATCH_BY_COLUMN_NAME copy option or copy with transformation.")
	errBadURL = refusal("'{1}' is not a location that Snowflake reads", 1011, "42601",
		"\ninvalid URL prefix found in: '{1}'")
	errNoColumn     = &diag.Kind{Text: "the table has no column {1}", Snowflake: diag.InvalidIdentifier}
	errColumnRepeat = refusal("column {1} is listed twice", 0, "", "\nduplicate column name '{1}'")

	errFunction = &diag.Kind{Text: "a COPY cannot use {1}", Snowflake: diag.Snowflake{
		Code: 2300, State: "0A000", Text: "SQL Compilation error: Function '{1}' not supported within a COPY",
	}}
	errExternalStage = &diag.Kind{
		Text:      "PUT and GET reach only internal stages, and {1} is external",
		Snowflake: diag.Snowflake{Text: "Failure using stage area. Cause: [GET and PUT commands are not supported with external stage]"},
	}
	errWithRedirect = &diag.Kind{Text: "{1} cannot be used with a redirection clause, which itself says what a bad row costs"}

	// errRefused is a combination that Snowflake refuses in words that are not published.
	errRefused = refusal("{1}", 0, "", "\n{1}")
)

// Warnings.
var (
	warnFunction = diag.HazardKind("{1} runs here, but Snowflake refuses it in a COPY: 002300 (0A000) Function '{1}' not supported within a COPY")
	warnAlias    = &diag.Kind{Text: "the value named {1} goes into column {2}: a COPY fills columns by position, not by alias"}
	warnPattern  = &diag.Kind{Text: "PATTERN is ignored, because FILES names the files"}
)

var (
	copyErrors = option.Errors{
		Unknown:      errUnknownOption,
		Duplicate:    errCopyConflict,
		BadValue:     errBadValue,
		AllowRepeats: true,
	}
	formatErrors = option.Errors{Unknown: errUnknownOption, Duplicate: errFormatRepeat, BadValue: errBadValue}
)
