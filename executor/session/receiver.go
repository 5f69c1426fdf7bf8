package session

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Receiver is a front end's end of a session. It gets values, and chooses their wording. Errors, warnings
// and notes may hold secrets, so it passes them through the session's Secrets before anyone sees them.
type Receiver interface {
	// ResultSet shows the rows and closes the cursor. It returns how many there were.
	ResultSet(columns []rows.Column, cursor rows.Cursor, settings value.Settings) (int64, error)
	// Affected tells how many rows were changed or sent, where the vendor has a message for that and NOCOUNT is off.
	Affected(count int64)
	// Done ends each statement that has begun. One that holds others, such as IF or CALL, ends after them.
	Done(outcome Outcome)
	// Print shows a line from the server or the script, such as PRINT's.
	Print(text string)
	// Note shows a line of our own that explains a result.
	Note(text string)
	// Warn shows a warning; hazard marks those where the server would damage data.
	Warn(warning *diag.Error, hazard bool)
	// Error shows a server's message that did not end its statement, such as a tolerated bad row.
	Error(err *diag.Error)
	// Failure shows an error that ended a statement, with its place in the script.
	Failure(err *diag.Error)
	// Progress reports the bytes of a load read so far. done == total ends it.
	Progress(label string, done, total int64)
}

// Outcome is how a statement ended.
type Outcome struct {
	Statement grammar.Statement
	// Rows is how many it changed or sent.
	Rows int64
	// Err is nil unless it failed. A handler may yet catch the error.
	Err *diag.Error
	// Nested is set inside a procedure, a trigger, a string that is run, or a Snowflake block.
	Nested      bool
	Transaction TransactionState
}

// TransactionState is that of the user's transaction.
type TransactionState struct {
	// Depth is 0 when none is open.
	Depth int
	// Doomed is set when it can only be rolled back.
	Doomed bool
}

// Count writes a number of things, as in "1 row" and "4,012 rows".
func Count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// Silence is a Receiver that shows nothing.
type Silence struct{}

// ResultSet reads every row, as a query may fail at any of them.
func (Silence) ResultSet(_ []rows.Column, cursor rows.Cursor, _ value.Settings) (count int64, err error) {
	err = rows.Each(cursor, func([]value.Value) error {
		count++
		return nil
	})
	return count, err
}

func (Silence) Affected(int64)                {}
func (Silence) Done(Outcome)                  {}
func (Silence) Print(string)                  {}
func (Silence) Note(string)                   {}
func (Silence) Warn(*diag.Error, bool)        {}
func (Silence) Error(*diag.Error)             {}
func (Silence) Failure(*diag.Error)           {}
func (Silence) Progress(string, int64, int64) {}
