package remedy

import (
	"fmt"
	"strconv"
	"strings"

	"copyinto/planner/plan"
)

// A query that filters out bad rows is beyond the reach of MAXERRORS and ON_ERROR, so the script counts them itself.

// accountFor lists the bad rows of a source, and fails the script when they are more than its statement allowed.
// rows is a FROM clause that gives them, and exist says whether the files at hand have any.
func (w *writer) accountFor(src source, rows string, exist bool) {
	s, policy := w.script, &w.Plan.Policy
	s.BadRows = "-- These rows are bad data, and are left out.\nSELECT " + src.shown + " " + rows
	limit, isLimited := w.badRowLimit()
	if !isLimited {
		return
	}
	// Where only a default allows the rows at hand, the rest load before the error, as they do on the server.
	s.FailsLast = exist && !s.Strict && policy.Implicit && w.Tolerates(w.Census.Bad)
	s.Strict = s.Strict || exist && !s.FailsLast && w.Census.Bad > limit
	message, most := "The rows listed are bad data", strconv.FormatInt(limit, 10)
	switch {
	case policy.SkipFilePercent > 0:
		share := strconv.FormatFloat(policy.SkipFilePercent, 'f', -1, 64)
		message += ", and make up " + share + "% or more"
		most = "GREATEST(FLOOR((SELECT COUNT(*) FROM " + src.from + ") * " + share + " / 100) - 1, 0)"
	case limit > 0:
		message += ", and the limit is " + most
	}
	s.Guard = w.failure(rows, most, w.literal(message))
}

// badRowLimit is how many rows the statement lets go. A default allows none here, since nothing would tell of them.
func (w *writer) badRowLimit() (limit int64, isLimited bool) {
	policy := &w.Plan.Policy
	switch {
	case policy.Implicit:
		return 0, true
	case !policy.SkipFile && policy.MaxRejects == plan.Unlimited:
		return 0, false
	}
	return policy.ErrorLimit(w.Census.Rows+w.Census.Bad) - 1, true
}

// failure is a statement that fails with a message if the one before it has listed too many rows.
func (w *writer) failure(rows, most, message string) string {
	if !w.isTSQL() { // Snowflake has RAISE only within a block, which could not stand in a body between $$
		return fmt.Sprintf("-- The cast fails the script if they are too many.\n"+
			"SELECT CAST(IFF(COUNT(*) > %s, %s, COUNT(*)::VARCHAR) AS INT) AS bad_rows\n"+
			"FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))", most, message)
	}
	count := "@@ROWCOUNT"
	if languages[w.Scope.Settings.Dialect].lacksRowCount {
		count = "(SELECT COUNT(*) " + strings.ReplaceAll(rows, "\n", "\n  ") + ")"
	}
	return fmt.Sprintf("IF %s > %s THROW 50000, %s, 1", count, most, message)
}
