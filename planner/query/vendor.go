package query

import "copyinto/grammar/dialect"

// vendor holds what differs between the dialects' queries.
type vendor struct {
	// nullsHigh sorts NULL above every value.
	nullsHigh bool
	// sortsByList allows ORDER BY (a, b).
	sortsByList bool
	// lateralAliases lets a select list's aliases be used within it and in the other clauses.
	lateralAliases bool
	// valuesAreConditions lets any value stand as a condition.
	valuesAreConditions bool
	// namesExpressions names a result column after its expression, and a table function's rows after it.
	namesExpressions bool
	// wholeValueFrames gives FIRST_VALUE, LAST_VALUE and NTH_VALUE the whole partition by default.
	wholeValueFrames bool
	// havingFiltersRows takes HAVING for a test of each row where nothing is grouped or aggregated.
	havingFiltersRows bool
	// nullIsNoLimit takes LIMIT NULL for no limit.
	nullIsNoLimit bool
	// generatesRows gives GENERATOR, the SEQ functions and DUAL.
	generatesRows bool
	// selectsFromProcedures is set where FROM may name a procedure.
	selectsFromProcedures bool
	// qualifiesFunctions is set where a call of the user's scalar function must name its schema,
	// and where a table function that is missing is so as a table is.
	qualifiesFunctions bool
	// samplesQueries lets a sample be of any relation, and limits one of a fixed size as Snowflake does.
	samplesQueries bool
	// strictTypes refuses mixed types in a recursive CTE's parts and in UNPIVOT's columns.
	strictTypes bool
	// strictTables applies checkAsTable.
	strictTables bool
	// subjectInFrom lets a write's FROM clause hold the table that it changes.
	subjectInFrom bool
	// writableQueries lets a write go through a view or a CTE.
	writableQueries bool
	recursions      int64
}

var tsqlVendor = vendor{
	qualifiesFunctions: true,
	strictTypes:        true,
	strictTables:       true,
	subjectInFrom:      true,
	writableQueries:    true,
	recursions:         100,
}

var vendors = dialect.Table[vendor]{
	dialect.Snowflake: {
		sortsByList:           true,
		nullsHigh:             true,
		lateralAliases:        true,
		valuesAreConditions:   true,
		namesExpressions:      true,
		havingFiltersRows:     true,
		wholeValueFrames:      true,
		nullIsNoLimit:         true,
		samplesQueries:        true,
		generatesRows:         true,
		selectsFromProcedures: true,
		recursions:            1_000_000,
	},
	dialect.SQLServer: tsqlVendor,
	dialect.Fabric:    tsqlVendor,
	dialect.Synapse:   tsqlVendor,
}
