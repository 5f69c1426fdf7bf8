// Package history is the memory of past statements and loads: the relations over rejected rows, and Snowflake's
// VALIDATE, load and query histories, LAST_QUERY_ID and RESULT_SCAN.
package history

import (
	"cmp"
	"context"
	"slices"

	"copyinto/executor/history/ledger"
	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// remembered is how many of a session's latest statements keep their id and result at hand.
const remembered = 10_000

var keepsQueries = dialect.Table[bool]{dialect.Snowflake: true}

// Journal logs one session's statements, and keeps their results.
type Journal struct {
	session *session.Session
	recent  []statement
	// forgotten counts the statements before recent.
	forgotten int
	spool     scratch.Spool
	// counts is the latest reply to a write.
	counts struct {
		kept *result
		row  []value.Value
	}
}

type statement struct {
	id string
	// result is nil when the statement failed.
	result *result
}

// New starts a session's journal, which then answers LAST_QUERY_ID. It does no I/O.
func New(s *session.Session) *Journal {
	j := &Journal{session: s}
	s.Scope.Provide("LAST_QUERY_ID", func(args []value.Value) (value.Value, error) {
		index := int64(-1)
		if len(args) > 0 {
			index = args[0].Int()
		}
		if found := j.at(index); found != nil {
			return value.OfText(found.id), nil
		}
		return value.Null, nil
	})
	return j
}

// Close discards the kept results.
func (j *Journal) Close() error { return j.spool.Close() }

// Run runs a statement whose QueryID and Scope.Source are set. In Snowflake's dialect
// it also logs it, once its rows have been read, and keeps those rows.
func (j *Journal) Run(ctx context.Context, stmt grammar.Statement, action session.Action) (*session.Result, error) {
	s := j.session
	if !keepsQueries[s.Scope.Settings.Dialect] {
		return action(ctx, s)
	}
	text := s.Secrets.MaskHistory(dialect.Snowflake, grammar.Text(s.Scope.Source, stmt))
	query := ledger.Query{
		ID: s.QueryID, Session: s.ID, Text: text, Type: queryType(stmt, text),
		Database: s.Scope.Database, Schema: s.Scope.Schema, Start: s.Scope.Now,
		Tag: s.Secrets.MaskMessage(s.Scope.Parameters["QUERY_TAG"]),
	}
	outcome, err := action(ctx, s)
	switch {
	case err != nil || outcome == nil || outcome.Rows == nil:
		return outcome, j.log(&query, &result{}, err)
	case outcome.Counted && rows.Single(outcome.Rows) != nil:
		query.Rows = cmp.Or(outcome.Affected, 1)
		return outcome, j.log(&query, j.keepCounts(outcome.Columns, rows.Single(outcome.Rows)), nil)
	}
	kept := &result{rows: j.spool.NewRows(), columns: outcome.Columns}
	outcome.Rows = &tee{journal: j, rows: outcome.Rows, query: query, affected: outcome.Affected, kept: kept}
	return outcome, nil
}

// keepCounts keeps a write's reply, once for a run of statements that reply alike.
// The benchmark's one-row INSERTs take 12% longer when each keeps its own.
func (j *Journal) keepCounts(columns []rows.Column, row []value.Value) *result {
	last := &j.counts
	if last.kept == nil || !slices.Equal(last.kept.columns, columns) || !slices.Equal(last.row, row) {
		last.kept, last.row = &result{rows: j.spool.NewRows(), columns: columns}, row
		last.kept.add(row)
	}
	return j.counts.kept
}

// log ends a statement. It returns the statement's failure, or else the log's.
func (j *Journal) log(query *ledger.Query, kept *result, failure error) error {
	if failure != nil {
		wording := diag.From(failure).In(dialect.Snowflake)
		query.ErrorCode, query.ErrorMessage, kept = wording.Code, j.session.Secrets.MaskMessage(wording.Text), nil
	}
	j.remember(statement{query.ID, kept})
	query.End = j.session.Clock()
	err := j.session.Ledger.LogQuery(query)
	if failure != nil || err == nil {
		return failure
	}
	unlogged := diag.From(err)
	unlogged.Notes = append(unlogged.Notes, "the statement itself had finished")
	return unlogged
}

// at finds a statement as LAST_QUERY_ID counts: 1 is the session's first, and -1 its latest.
func (j *Journal) at(index int64) *statement {
	i := int64(len(j.recent)) + index
	if index >= 0 {
		i = index - 1 - int64(j.forgotten)
	}
	if i < 0 || i >= int64(len(j.recent)) {
		return nil
	}
	return &j.recent[i]
}

func (j *Journal) find(id string) *statement {
	for i := range slices.Backward(j.recent) {
		if j.recent[i].id == id {
			return &j.recent[i]
		}
	}
	return nil
}

func (j *Journal) remember(done statement) {
	if len(j.recent) == 2*remembered {
		j.recent, j.forgotten = slices.Delete(j.recent, 0, remembered), j.forgotten+remembered
	}
	j.recent = append(j.recent, done)
}
