package script

import "copyinto/grammar/diag"

func statementError(number, state int, text string) *diag.Kind {
	return diag.ServerKind(number, state, diag.ReachStatement, text)
}

func compilationError(code int, state, text string) diag.Snowflake {
	return diag.Snowflake{Code: code, State: state, Text: "SQL compilation error:" + text}
}

// Variables.
var (
	errNoVariable = &diag.Kind{
		Text:      "variable {1} is not declared",
		Snowflake: diag.InvalidIdentifier,
		TSQL: diag.TSQL{
			Number: 137, Level: 15, State: 2, Text: `Must declare the scalar variable "{1}".`, Reach: diag.ReachScope,
		},
	}
	errNoSessionVariable = &diag.Kind{
		Snowflake: compilationError(2211, "02000", " error line {line} at position {position}\nSession variable '{1}' does not exist"),
	}
	errBadIdentifier = &diag.Kind{Text: "'{1}' is not a valid name for IDENTIFIER()"}
	errNoType        = &diag.Kind{Text: "variable {1} needs a type, or a value to take one from"}
	errRedeclared    = &diag.Kind{Text: "variable {1} is already declared in this block"}
	errValueCount    = &diag.Kind{Text: "the number of values ({1}) differs from the number of variables ({2})"}
	errManyRows      = &diag.Kind{Text: "a query that sets variables must return one row, and this one returned {1}"}
	errNoResultSet   = &diag.Kind{Text: "{1} is not a cursor or a result set that has been given a query"}
)

// Control flow and transactions.
var (
	errNoLoop           = &diag.Kind{Text: "this statement is not inside the loop that it names"}
	errNothingToRaise   = &diag.Kind{Text: "RAISE needs an exception's name outside a handler"}
	errNoException      = &diag.Kind{Text: "exception {1} is not declared"}
	errExceptionCode    = &diag.Kind{Text: "an exception's code must be from -20999 to -20000, not {1}"}
	errThrownNumber     = statementError(35100, 10, "Error number {1} in the THROW statement is outside the valid range. Specify an error number in the valid range of 50000 to 2147483647.")
	errSevereWithoutLog = statementError(2754, 1, "Error severity levels greater than 18 can only be specified by members of the sysadmin role, using the WITH LOG option.")

	errUncommittable      = statementError(3930, 1, "The current transaction cannot be committed and cannot support operations that write to the log file. Roll back the transaction.")
	errUncommittableAtEnd = statementError(3998, 1, "Uncommittable transaction is detected at the end of the batch. The transaction is rolled back.")
	errUnbalanced         = statementError(266, 2, "Transaction count after EXECUTE indicates a mismatching number of BEGIN and COMMIT statements. Previous count = {1}, current count = {2}.")
	errInTransaction      = statementError(226, 5, "{1} statement not allowed within multi-statement transaction.")
	errInUserTransaction  = statementError(574, 0, "{1} statement cannot be used inside a user transaction.")
	errEndedInTrigger     = &diag.Kind{
		TSQL: diag.Server(3609, 1, diag.ReachBatch,
			"The transaction ended in the trigger. The batch has been aborted."),
	}
)

// Cursors.
var (
	errCursorExists = statementError(16915, 1, "A cursor with the name '{1}' already exists.")
)

// Procedures. The first argument is the procedure's name.
var (
	errNoProcedure = &diag.Kind{
		Presence:  diag.AbsentObject,
		Snowflake: compilationError(2140, "42601", "\nUnknown function {1}"),
		TSQL:      diag.Server(2812, 62, diag.ReachStatement, "Could not find stored procedure '{1}'."),
	}
	errNotNVarchar     = statementError(214, 2, "Procedure expects parameter '{1}' of type 'ntext/nchar/nvarchar'.")
	errArgumentType    = statementError(8114, 5, "Error converting data type {1} to {2}.")
	errEmptyText       = &diag.Kind{Text: "the text to run is NULL or empty, so nothing ran"}
	errShellEscape     = &diag.Kind{Text: "{1} is refused: a script cannot run shell commands"}
	errReturnedColumns = &diag.Kind{Text: "the procedure returns {1} columns, and RETURNS TABLE declares {2}"}
	errLostSecrets     = &diag.Kind{Text: "{1} was defined in an earlier run, and its credentials were not stored"}
)

// Settings.
var (
	errDateOrder  = statementError(2741, 1, "SET DATEFORMAT date order '{1}' is invalid.")
	errFirstDay   = statementError(2742, 1, "SET DATEFIRST {1} is out of range.")
	errNoIdentity = statementError(8106, 1,
		"Table '{1}' does not have the identity property. Cannot perform SET operation.")
	errSecondInsert = statementError(8107, 1, "IDENTITY_INSERT is already ON for table '{1}'. Cannot perform SET operation for table '{2}'.")
	errBadSetting   = &diag.Kind{
		Text:      "{2} cannot be set to {1}",
		Snowflake: compilationError(1008, "22023", "\ninvalid value [{1}] for parameter '{2}'"),
	}
)
