package query

import (
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// errNoColumn takes the name as written, and its last part.
var errNoColumn = &diag.Kind{
	Text:      "there is no column {1}",
	Snowflake: diag.InvalidIdentifier,
	TSQL:      diag.Binding(207, 16, "Invalid column name '{2}'."),
}

var (
	errNoQualifier = &diag.Kind{
		Text:      "no table in this query has {1}",
		Snowflake: diag.InvalidIdentifier,
		TSQL:      diag.Binding(4104, 16, `The multi-part identifier "{1}" could not be bound.`),
	}
	errAmbiguous = &diag.Kind{
		Text:      "more than one column is named {1}",
		Snowflake: diag.Compilation(2028, "42601", "ambiguous column name '{1}'"),
		TSQL:      diag.Binding(209, 16, "Ambiguous column name '{1}'."),
	}
	errRepeatedAlias = &diag.Kind{
		Text:      "more than one table is named {1}",
		Snowflake: diag.Compilation(2027, "42601", "duplicate alias '{1}'"),
		TSQL:      diag.Binding(1011, 16, "The correlation name '{1}' is specified multiple times in a FROM clause."),
	}
	errNoVariable = &diag.Kind{
		Text:      "variable {1} is not declared",
		Snowflake: diag.Snowflake{Code: 2211, State: "02000", Text: "SQL compilation error: error line {line} at position {position}\nSession variable '{1}' does not exist"},
		TSQL: diag.TSQL{Number: 137, Level: 15, State: 2,
			Text: `Must declare the scalar variable "{1}".`, Reach: diag.ReachScope},
	}
	errNotBound = &diag.Kind{
		Text:      "no value is bound to {1}",
		Snowflake: diag.Snowflake{Code: 2049, State: "42601", Text: "SQL compilation error: error line {line} at position {position}\nBind variable {1} not set."},
	}
	errNoFunction = &diag.Kind{
		Presence:  diag.AbsentTableFunction,
		Text:      "there is no table function {1}",
		Snowflake: diag.Compilation(2143, "42601", "Unknown table function {1}"),
		TSQL:      diag.Binding(208, 16, "Invalid object name '{1}'."),
	}
	errNoColumns = &diag.Kind{
		Text:      "* selects no columns here",
		Snowflake: diag.Compilation(1080, "42601", "SELECT with no columns"),
		TSQL:      diag.Binding(263, 16, "Must specify table to select from."),
	}
	errNotGrouped = &diag.Kind{
		Text:      "column {1} is neither grouped nor inside an aggregate",
		Snowflake: diag.Compilation(979, "42601", "[{1}] is not a valid group by expression"),
		TSQL:      diag.Binding(8120, 16, "Column '{1}' is invalid in the select list because it is not contained in either an aggregate function or the GROUP BY clause."),
	}
	errAggregateHere = &diag.Kind{Text: "an aggregate cannot be used here"}
	errWindowHere    = &diag.Kind{
		Text: "a window function cannot be used here",
		TSQL: diag.Binding(4108, 15, "Windowed functions can only appear in the SELECT or ORDER BY clauses."),
	}
	errNoWindow    = &diag.Kind{Text: "this SELECT defines no window {1}"}
	errWindowTwice = &diag.Kind{Text: "more than one window is named {1}"}
	errWindowCycle = &diag.Kind{Text: "window {1} builds on itself"}
	errWindowPart  = &diag.Kind{Text: "window {1} already has {2}, so one that builds on it cannot"}
	errNeedsOver   = &diag.Kind{
		Text:      "{1} needs an OVER clause",
		Snowflake: diag.Compilation(2062, "42601", "Missing window specification for function [{1}]."),
		TSQL:      diag.Binding(10753, 15, "The function '{1}' must have an OVER clause."),
	}
	errNotCondition = &diag.Kind{
		Text: "a condition is expected here",
		TSQL: diag.Binding(4145, 15, "An expression of non-boolean type specified in a context where a condition is expected."),
	}
	errSeveralRows = &diag.Kind{
		Text:      "a subquery that stands for one value gave more than one row",
		Snowflake: diag.Snowflake{Code: 90150, State: "22000", Text: "Single-row subquery returns more than one row."},
		TSQL: diag.TSQL{Number: 512, Level: 16, State: 1,
			Text: "Subquery returned more than 1 value. This is not permitted when the subquery " +
				"follows =, !=, <, <= , >, >= or when the subquery is used as an expression."},
	}
	errSubqueryWidth = &diag.Kind{
		Text: "the subquery gives {1} columns, and must give {2}",
		TSQL: diag.Binding(116, 16, "Only one expression can be specified in the select list when the subquery is not introduced with EXISTS."),
	}
	errSetWidth = &diag.Kind{
		Text:      "one side of the set operation has {1} columns, and another has {2}",
		Snowflake: diag.Compilation(1789, "42601", "invalid number of result columns for set operator input branches, expected {1}, got {2}"),
		TSQL: diag.Binding(205, 16, "All queries combined using a UNION, INTERSECT or EXCEPT operator must have an equal number of "+
			"expressions in their target lists."),
	}
	// ErrRowWidth takes the width of the first row of a list, and that of another.
	ErrRowWidth = &diag.Kind{
		Text: "one row has {1} values, and another has {2}",
		TSQL: diag.Binding(10709, 16, "The number of columns for each row in a table value constructor must be the same."),
	}
	errColumnList = &diag.Kind{Text: "{1} has {2} columns, and its list names {3}"}
	errPosition   = &diag.Kind{
		Text: "position {1} is not in the select list",
		TSQL: diag.Binding(108, 16, "The ORDER BY position number {1} is out of range of the number of items in the select list."),
	}
	errDistinctOrder = &diag.Kind{
		Text: "with DISTINCT, ORDER BY can use only what is selected",
		TSQL: diag.Binding(145, 15, "ORDER BY items must appear in the select list if SELECT DISTINCT is specified."),
	}
	errRowCount = &diag.Kind{Text: "a number of rows cannot be negative or, in this dialect, NULL"}
	errTooDeep  = &diag.Kind{
		Text: "a recursive query took more than {1} steps",
		TSQL: diag.TSQL{Number: 530, Level: 16, State: 1, Text: "The statement terminated. The maximum recursion {1} has been exhausted before statement completion."},
	}
	// errMisplaced takes what was written.
	errMisplaced = &diag.Kind{Text: "{1} cannot be used here"}
	// errUsage takes what was written, and what it needs.
	errUsage = &diag.Kind{Text: "{1} needs {2}"}
)

// At points an error, if there is one, at a node.
func At(err error, n grammar.Node) error {
	if err == nil {
		return nil
	}
	return diag.From(err).At(n.Span())
}

// elsewhere forgets the place of an error in stored text, such as a view's, which the user is not looking at.
func elsewhere(err error) error {
	if err == nil {
		return nil
	}
	e := diag.From(err)
	e.Source, e.Span = nil, diag.Span{}
	return e
}
