package session

import (
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// Result is what a statement gives back. A nil Result is a statement with nothing to say.
type Result struct {
	// Rows is nil when there is no result set. The receiver closes it.
	Columns []rows.Column
	Rows    rows.Cursor
	// Affected is the number of rows changed; Counted says whether ReportCount is to hear of it.
	Affected int64
	Counted  bool
	Reply    Reply
}

// Reply says what a result set is, where it only tells what its statement did.
type Reply uint8

const (
	// NoReply is a result that was asked for.
	NoReply Reply = iota
	// StatusReply is one text, and CountsReply one row of the counts of a write.
	StatusReply
	CountsReply
	// UploadReply is PUT's, with a row for each file.
	UploadReply
	// LoadReply lists the files or the rejects of a load, which the ledger has too.
	LoadReply
)

// As marks a result as a reply.
func (r *Result) As(reply Reply) *Result {
	r.Reply = reply
	return r
}

// ReplyReceiver is a Receiver that shows replies in a way of its own.
type ReplyReceiver interface {
	// Reply takes the place of ResultSet.
	Reply(result *Result, settings value.Settings) (int64, error)
}

// Show hands the rows of a result to a receiver, and returns how many there were.
func (r *Result) Show(out Receiver, settings value.Settings) (int64, error) {
	if receiver, ok := out.(ReplyReceiver); ok && r.Reply != NoReply {
		return receiver.Reply(r, settings)
	}
	return out.ResultSet(r.Columns, r.Rows, settings)
}

// Table is a result set that is already in memory.
func Table(columns []rows.Column, data ...[]value.Value) *Result {
	return &Result{Columns: columns, Rows: rows.Slice(data)}
}

// protocol is how a vendor's server tells its client what a statement did.
type protocol struct {
	// answersWithRow gives every statement a result set; countsInMessages sends the number of rows beside any.
	answersWithRow, countsInMessages bool
}

var protocols = dialect.Table[protocol]{
	dialect.Snowflake: {answersWithRow: true},
	dialect.SQLServer: {countsInMessages: true},
	dialect.Fabric:    {countsInMessages: true},
	dialect.Synapse:   {countsInMessages: true},
}

// Executed is the status of a statement that has no more to say.
const Executed = "Statement executed successfully."

// Status is the reply of one row and one column, or nil where the vendor sends none.
func (s *Session) Status(text string) *Result {
	d := s.Scope.Settings.Dialect
	if !protocols[d].answersWithRow {
		return nil
	}
	columns := []rows.Column{{Name: "status", Type: types.Of(d).Text}}
	return Table(columns, []value.Value{value.OfText(text)}).As(StatusReply)
}

// RowCount is one column of the reply to a write.
type RowCount struct {
	Name string
	Rows int64
}

// Changed is the reply to a write. It has a row of the counts where the vendor sends one.
func (s *Session) Changed(affected int64, counts ...RowCount) *Result {
	d := s.Scope.Settings.Dialect
	result := &Result{Affected: affected, Counted: true, Reply: CountsReply}
	if protocols[d].answersWithRow {
		row := make([]value.Value, len(counts))
		for i, count := range counts {
			result.Columns = append(result.Columns, rows.Column{Name: count.Name, Type: types.Of(d).Count})
			row[i] = value.OfInt(count.Rows)
		}
		result.Rows = rows.Slice([][]value.Value{row})
	}
	return result
}

// ReportCount tells the receiver how many rows were affected, where the vendor does and NOCOUNT is off.
func (s *Session) ReportCount(count int64) {
	if protocols[s.Dialect()].countsInMessages && s.Scope.Parameters["NOCOUNT"] != "ON" {
		s.Out.Affected(count)
	}
}
