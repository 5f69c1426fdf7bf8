package ddl

import "copyinto/grammar/diag"

// refusal words an error as SQL Server does one in a definition. It arises as the statement runs, so TRY catches it.
func refusal(number, state int, text string) diag.TSQL {
	return diag.Server(number, state, diag.ReachBatch, text)
}

// Errors about columns.
var (
	errDuplicateColumn = &diag.Kind{
		Text:      "table {2} already has a column {1}",
		Snowflake: diag.Compilation(2025, "42S21", "duplicate column name '{1}'"),
		TSQL:      refusal(2705, 3, "Column names in each table must be unique. Column name '{1}' in table '{2}' is specified more than once."),
	}
	errDuplicateViewColumn = &diag.Kind{
		Text:      "view {2} has two columns named {1}",
		Snowflake: diag.Compilation(2025, "42S21", "duplicate column name '{1}'"),
		TSQL:      refusal(4506, 1, "Column names in each view or function must be unique. Column name '{1}' in view or function '{2}' is specified more than once."),
	}
	errUnnamedColumn = &diag.Kind{
		Text:      "column {1} of the query has no name",
		Snowflake: diag.Compilation(2022, "42601", "Missing column specification"),
		TSQL: diag.TSQL{Number: 1038, Level: 15, State: 5, Reach: diag.ReachScope,
			Text: "An object or column name is missing or empty. For SELECT INTO statements, " +
				`verify each column has a name. For other statements, look for empty alias names. Aliases defined as "" or [] are not allowed. Change the alias to a valid name.`},
	}
	errUnnamedViewColumn = &diag.Kind{
		Text:      "column {1} of the query has no name",
		Snowflake: diag.Compilation(2022, "42601", "Missing column specification"),
		TSQL:      refusal(4511, 1, "Create View or Function failed because no column name was specified for column {1}."),
	}
	errColumnCount = &diag.Kind{
		Text:      "{1} lists {2} columns, and its query has {3}",
		Snowflake: diag.Compilation(2026, "42601", "Invalid column definition list"),
	}
	errNoStoredColumn = &diag.Kind{Text: "table {1} needs a column that is not computed"}
	errNoType         = &diag.Kind{
		Text: "column {1} has no type",
		TSQL: diag.TSQL{Number: 173, Level: 15, State: 1,
			Text: "The definition for column '{1}' must include a data type.", Reach: diag.ReachScope},
	}
	errNestedComputed = &diag.Kind{
		Text: "computed column {1} of table {2} cannot be used in this computed column",
		TSQL: refusal(1759, 0, "Computed column '{1}' in table '{2}' is not allowed to be used in another computed-column definition."),
	}
	errComputedAltered = &diag.Kind{
		Text: "column {1} is computed, and cannot be altered",
		TSQL: refusal(4928, 1, "Cannot alter column '{1}' because it is 'COMPUTED'."),
	}
	errNoColumnToAlter = &diag.Kind{
		Text: "table {2} has no column {1}", Snowflake: diag.InvalidIdentifier,
		TSQL: refusal(4924, 1, "ALTER TABLE ALTER COLUMN failed because column '{1}' does not exist in table '{2}'."),
	}
	errNoColumnToDrop = &diag.Kind{
		Text: "table {2} has no column {1}", Snowflake: diag.InvalidIdentifier,
		TSQL: refusal(4924, 1, "ALTER TABLE DROP COLUMN failed because column '{1}' does not exist in table '{2}'."),
	}
	errLastColumn = &diag.Kind{
		Text: "{1} is the only stored column of table {2}",
		TSQL: refusal(4923, 1, "ALTER TABLE DROP COLUMN failed because '{1}' is the only data column in table '{2}'. A table must have at least one data column."),
	}
	errRetype = &diag.Kind{
		Text: "column {1} cannot change from {2} to {3}",
		Snowflake: diag.Snowflake{Code: 2108, State: "22000",
			Text: "SQL compilation error: cannot change column {1} from type {2} to {3}"},
	}
	errColumnInUse = &diag.Kind{
		Text: "column {3} is used by {1}",
		TSQL: refusal(4922, 9, "ALTER TABLE {2} {3} failed because one or more objects access this column."),
	}
	errDependent   = &diag.Kind{TSQL: refusal(5074, 1, "The object '{1}' is dependent on column '{2}'.")}
	errRenameInUse = &diag.Kind{
		Text: "column {1} cannot be renamed while {2} uses it",
		TSQL: diag.TSQL{Number: 15336, Level: 16, State: 1, Text: "Object '{1}' cannot be renamed because the object participates in enforced dependencies."},
	}
	errOtherDialect = &diag.Kind{
		Text: "table {1} was made in the {2} dialect, and its columns can be defined only in that one",
		Gap:  true,
	}
	errVendorLacks = &diag.Kind{Text: "{1} has no {2}"}
)

// Errors about identities, sequences and defaults.
var (
	errIdentityType = &diag.Kind{
		Text: "identity column {1} must hold whole numbers",
		TSQL: refusal(2749, 2, "Identity column '{1}' must be of data type int, bigint, smallint, tinyint, or decimal or numeric with a scale of 0, unencrypted, and constrained to be nonnullable."),
	}
	errNullableIdentity = &diag.Kind{TSQL: refusal(
		8147,
		1,
		"Could not create IDENTITY attribute on nullable column '{1}', table '{2}'.",
	)}
	errSecondIdentity  = &diag.Kind{TSQL: refusal(2744, 2, "Multiple identity columns specified for table '{1}'. Only one identity column per table is allowed.")}
	errIdentityDefault = &diag.Kind{
		Text: "column {1} cannot have both an identity and a default",
		TSQL: refusal(1754, 0, "Defaults cannot be created on columns with an IDENTITY attribute. Table '{2}', column '{1}'."),
	}
	errSecondDefault = &diag.Kind{
		Text: "column {1} already has a default",
		TSQL: refusal(1781, 1, "Column already has a DEFAULT bound to it."),
	}
	errDefaultWithoutColumn = &diag.Kind{Text: "this DEFAULT needs FOR and a column"}
	errZeroStep             = &diag.Kind{Text: "an increment cannot be 0"}
	errNotInteger           = &diag.Kind{Text: "{1} is not a whole number of at most 64 bits"}
	errSequenceStart        = &diag.Kind{TSQL: refusal(11703, 1, "The start value for sequence object '{1}' must be between the minimum and maximum value of the sequence object.")}
)

// Errors about constraints and indexes.
var (
	errNoKeyColumn = &diag.Kind{
		Text: "table {2} has no column {1}", Snowflake: diag.InvalidIdentifier,
		TSQL: refusal(1911, 1, "Column name '{1}' does not exist in the target table or view."),
	}
	errRepeatedKeyColumn = &diag.Kind{
		Text: "column {1} is listed twice",
		TSQL: refusal(1909, 1, "Cannot use duplicate column names in index. Column name '{1}' listed more than once."),
	}
	errKeyWithoutColumns = &diag.Kind{Text: "this key lists no columns"}
	errSecondPrimaryKey  = &diag.Kind{
		Text: "table {1} already has a primary key",
		TSQL: refusal(8110, 0, "Cannot add multiple PRIMARY KEY constraints to table '{1}'."),
	}
	errNullableKey = &diag.Kind{
		Text: "column {2} of the primary key of table {1} allows NULL",
		TSQL: refusal(8111, 1, "Cannot define PRIMARY KEY constraint on nullable column in table '{1}'."),
	}
	errNoParent = &diag.Kind{
		Presence: diag.AbsentObject,
		TSQL:     refusal(1767, 0, "Foreign key '{1}' references invalid table '{2}'."),
	}
	errNoParentKey = &diag.Kind{
		Text: "table {1} has no primary or unique key for this foreign key to refer to",
		TSQL: refusal(1776, 0, "There are no primary or candidate keys in the referenced table '{1}' that match the referencing column list in the foreign key '{2}'."),
	}
	errReferenceCount = &diag.Kind{
		Text: "a foreign key of table {1} has a different number of columns than the key that it refers to",
		TSQL: refusal(8139, 0, "Number of referencing columns in foreign key differs from number of referenced columns, table '{1}'."),
	}
	errReferenceType = &diag.Kind{TSQL: refusal(1778, 0, "Column '{1}' is not the same data type as referencing column '{2}' in foreign key '{3}'.")}
	errSetNotNull    = &diag.Kind{
		TSQL: refusal(1761, 0, `Cannot create the foreign key "{1}" with the SET NULL referential action, because one or more referencing columns are not nullable.`),
	}
	errConstraintExists = &diag.Kind{
		Text: "constraint {1} already exists",
		TSQL: refusal(2714, 5, "There is already an object named '{1}' in the database."),
	}
	errNotCreated   = &diag.Kind{TSQL: refusal(1750, 0, "Could not create constraint or index. See previous errors.")}
	errNoConstraint = &diag.Kind{
		Text: "table {2} has no constraint {1}",
		TSQL: refusal(3728, 1, "'{1}' is not a constraint."),
	}
	errKeyReferenced = &diag.Kind{
		Text: "{1} is needed by foreign key {3} of table {2}",
		TSQL: refusal(3725, 0, "The constraint '{1}' is being referenced by table '{2}', foreign key constraint '{3}'."),
	}
	errNoConstraintToSwitch = &diag.Kind{
		Text: "table {2} has no constraint {1}",
		TSQL: refusal(4917, 0, "Constraint '{1}' does not exist."),
	}
	errIndexExists = &diag.Kind{
		Text: "table {2} already has an index {1}",
		TSQL: diag.TSQL{Number: 1913, Level: 16, State: 1, Text: "The operation failed because an index or statistics with name '{1}' already exists on table '{2}'."},
	}
	errBadFilter = &diag.Kind{
		TSQL: diag.TSQL{Number: 10735, Level: 15, State: 1, Reach: diag.ReachScope,
			Text: "Incorrect WHERE clause for filtered index '{1}' on table '{2}'."},
	}
)

// NotCreated adds what SQL Server sends after an error in a constraint.
func NotCreated(err *diag.Error) *diag.Error {
	err.After = append(err.After, errNotCreated.New())
	return err
}

func inUse(user, action, column string) *diag.Error {
	err := errColumnInUse.New(user, action, column)
	err.Before = []*diag.Error{errDependent.New(user, column)}
	return err
}
