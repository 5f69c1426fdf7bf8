package function

import (
	"strconv"

	"copyinto/grammar/diag"
)

var (
	// errUnknown takes the name as written, then in upper case.
	errUnknown = &diag.Kind{
		Presence:  diag.AbsentFunction,
		Text:      "unknown function {1}",
		Snowflake: diag.Compilation(2140, "42601", "Unknown function {2}"),
		TSQL: diag.TSQL{
			Number: 195,
			Level:  15,
			State:  10,
			Text:   "'{1}' is not a recognized built-in function name.",
			Reach:  diag.ReachCompile,
		},
	}
	errNotScalar    = &diag.Kind{Text: "{1} is an aggregate or window function, and cannot be used here"}
	errNotAggregate = &diag.Kind{Text: "{1} is not an aggregate or window function"}

	wrongCount = diag.TSQL{
		Number: 174,
		Level:  15,
		State:  1,
		Text:   "The {4} function requires {5} argument(s).",
		Reach:  diag.ReachCompile,
	}
	errTooFew = &diag.Kind{
		Text:      "{1} takes {5} arguments, not {3}",
		Snowflake: diag.Snowflake{Code: 938, State: "22023", Text: "SQL compilation error: error line {line} at position {position}\nnot enough arguments for function [{1}], expected {2}, got {3}"},
		TSQL:      wrongCount,
	}
	errTooMany = &diag.Kind{
		Text:      errTooFew.Text,
		Snowflake: diag.Snowflake{Code: 939, State: "22023", Text: "SQL compilation error: error line {line} at position {position}\ntoo many arguments for function [{1}] expected {2}, got {3}"},
		TSQL:      wrongCount,
	}

	wrongTypes      = diag.Snowflake{Code: 1044, State: "42P13", Text: "SQL compilation error: error line {line} at position {position}\nInvalid argument types for function '{1}': ({2})"}
	errArgumentType = &diag.Kind{
		Text:      "{1} cannot take ({2})",
		Snowflake: wrongTypes,
		TSQL: diag.Server(8116, 1, diag.ReachScope,
			"Argument data type {3} is invalid for argument {4} of {5} function."),
	}
	errOperandType = &diag.Kind{
		Text:      errArgumentType.Text,
		Snowflake: wrongTypes,
		TSQL: diag.Server(8117, 1, diag.ReachScope,
			"Operand data type {3} is invalid for {5} operator."),
	}
	// ErrNotConstant takes the function and the argument's place.
	ErrNotConstant = &diag.Kind{
		Text:      "argument {2} of {1} must be a constant",
		Snowflake: diag.Compilation(1015, "22023", "argument {2} to function {1} needs to be constant"),
	}
	// errArgument takes the function, the value, and what it should have been.
	errArgument = &diag.Kind{Text: "{1} cannot take {2}: {3}"}

	errDivisionByZero = &diag.Kind{
		Text:      "division by zero",
		Snowflake: diag.Snowflake{Code: 100051, State: "22012", Text: "Division by zero"},
		TSQL:      diag.TSQL{Number: 8134, Level: 16, State: 1, Text: "Divide by zero error encountered."},
	}
)

// LongestText bounds what a function builds, as the longest record bounds what a load reads.
const LongestText = 128 << 20

// checkSize refuses so many copies of so many bytes when they would be too long.
func checkSize(count int64, bytes int) error {
	if bytes > 0 && count > LongestText/int64(bytes) {
		return diag.OverLimit.New("the function's result", strconv.Itoa(LongestText>>20)+" MiB")
	}
	return nil
}

// checkFormat bounds a picture of digits, whose cost grows faster than its length.
func checkFormat(format string) error {
	const longest = 4000
	if len(format) > longest {
		return diag.OverLimit.New("the format", strconv.Itoa(longest)+" bytes")
	}
	return nil
}
