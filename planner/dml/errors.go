package dml

import "copyinto/grammar/diag"

// widthError takes the number of columns, the number of values, and the table.
func widthError(wording diag.TSQL) *diag.Kind {
	return &diag.Kind{
		Text: "{3} takes {1} values here, and a row has {2}",
		Snowflake: diag.Snowflake{
			Code: 2020, State: "21S01",
			Text: "SQL compilation error:\nInsert value list does not match column list expecting {1} but got {2}",
		},
		TSQL: wording,
	}
}

const (
	valuesMustMatch = " The number of values in the VALUES clause must match the number of columns specified in the INSERT statement."
	selectMustMatch = " The number of SELECT values must match the number of INSERT columns."
)

var (
	errWidth = widthError(diag.Binding(213, 16,
		"Column name or number of supplied values does not match table definition."))
	errIdentityUnlisted = widthError(diag.Binding(8101, 16,
		"An explicit value for the identity column in table '{3}' can only be specified when a column list is used and IDENTITY_INSERT is ON."))
	// widthErrors are for VALUES and then for a query, each with too few values and then too many.
	widthErrors = [2][2]*diag.Kind{{
		widthError(diag.Binding(109, 15, "There are more columns in the INSERT statement than values specified in the VALUES clause."+valuesMustMatch)),
		widthError(diag.Binding(110, 15, "There are fewer columns in the INSERT statement than values specified in the VALUES clause."+valuesMustMatch)),
	}, {
		widthError(diag.Binding(120, 15, "The select list for the INSERT statement contains fewer items than the insert list."+selectMustMatch)),
		widthError(diag.Binding(121, 15, "The select list for the INSERT statement contains more items than the insert list."+selectMustMatch)),
	}}

	errIdentityGiven = &diag.Kind{
		Text: "the identity column of {1} takes no value",
		TSQL: diag.TSQL{Number: 544, Level: 16, State: 1, Text: "Cannot insert explicit value for identity column in table '{1}' when IDENTITY_INSERT is set to OFF."},
	}
	errIdentityMissing = &diag.Kind{
		Text: "the identity column of {1} must be listed while IDENTITY_INSERT is on",
		TSQL: diag.TSQL{Number: 545, Level: 16, State: 1, Text: "Explicit value must be specified for identity column in table '{1}' either when " +
			"IDENTITY_INSERT is set to ON or when a replication user is inserting into a NOT FOR REPLICATION identity column."},
	}
	errIdentityUpdated = &diag.Kind{
		Text: "identity column {1} cannot be updated",
		TSQL: diag.Binding(8102, 16, "Cannot update identity column '{1}'."),
	}
	// ErrComputed and ErrRepeatedColumn take the column.
	ErrComputed = &diag.Kind{
		Text: "column {1} is computed, and takes no value",
		TSQL: diag.Binding(271, 16, `The column "{1}" cannot be modified because it is either a computed column or is the result of a UNION operator.`),
	}
	ErrRepeatedColumn = &diag.Kind{
		Text: "column {1} is given more than one value",
		Snowflake: diag.Snowflake{
			Code:  2025,
			State: "42S21",
			Text:  "SQL compilation error:\nduplicate column name '{1}'",
		},
		TSQL: diag.Binding(264, 16, "The column name '{1}' is specified more than once in the SET clause or column list of an INSERT."),
	}
	errMergeAction = &diag.Kind{Text: "WHEN {1} cannot {2}"}

	// ErrMatchedTwice is a row that a MERGE would change more than once.
	ErrMatchedTwice = &diag.Kind{
		Text:      "a row of the target matches more than one row of the source",
		Snowflake: diag.Snowflake{Code: 100090, State: "42P18", Text: "Duplicate row detected during DML action"},
		TSQL: diag.TSQL{Number: 8672, Level: 16, State: 1, Reach: diag.ReachBatch,
			Text: "The MERGE statement attempted to UPDATE or DELETE the same row more than once. " +
				"This happens when a target row matches more than one source row. A MERGE statement cannot UPDATE/DELETE the same row of the target table multiple times. " +
				"Refine the ON clause to ensure a target row matches at most one source row, or use the GROUP BY clause to group the source rows."},
	}
)
