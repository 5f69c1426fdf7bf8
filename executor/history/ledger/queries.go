package ledger

import (
	"database/sql"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"time"
)

// Query is one statement that ran.
type Query struct {
	ID, Session string
	// Text has its secrets masked.
	Text             string
	Database, Schema string
	Type, Tag        string
	// ErrorMessage is "" when the statement succeeded.
	ErrorCode    int
	ErrorMessage string
	Start, End   time.Time
	Rows         int64
}

const (
	// Queries are stored many to a row, which keeps a script of small statements from paying for a write each.
	batchBytes = 256 << 10
	// Snowflake's history keeps this much of a statement, for this long.
	longestQueryText = 100_000
	queryRetention   = 365 * 24 * time.Hour
)

type queryBatch struct {
	encoded []byte
	ended   time.Time
	// changedData is unset while every query was a read, which is no reason to create the folder.
	changedData bool
}

// LogQuery records a statement. It is written with later ones, or by Close.
func (l *Ledger) LogQuery(q *Query) error {
	text := q.Text
	if len(text) > longestQueryText {
		text = strings.ToValidUTF8(text[:longestQueryText], "")
	}
	b := l.pending.encoded
	for _, text := range [...]string{q.ID, q.Session, text, q.Database, q.Schema, q.Type, q.Tag, q.ErrorMessage} {
		b = appendText(b, text)
	}
	l.pending.encoded = appendNumbers(b, int64(q.ErrorCode), q.Start.UnixNano(), int64(q.End.Sub(q.Start)), q.Rows)
	l.pending.ended = q.End
	l.pending.changedData = l.pending.changedData || q.Type != "SELECT"
	if len(l.pending.encoded) < batchBytes {
		return nil
	}
	return l.flushQueries()
}

// flushQueries starts to write the pending batch, while statements go on. It reports a failure to write the one before.
func (l *Ledger) flushQueries() error {
	batch := l.pending
	if len(batch.encoded) == 0 {
		return nil
	}
	l.pending = queryBatch{encoded: make([]byte, 0, cap(batch.encoded))}
	database, err := l.enter()
	if err != nil {
		return err
	}
	earlier, written := l.awaitQueries(), make(chan error, 1)
	l.writing = written
	go func() { written <- batch.write(l.log, database) }()
	return earlier
}

func (l *Ledger) awaitQueries() error {
	if l.writing == nil {
		return nil
	}
	err := <-l.writing
	l.writing = nil
	if isReadOnly(err) {
		return nil
	}
	return l.failure(err)
}

func (b queryBatch) write(log *sql.DB, database string) error {
	return transact(log, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO query_batches VALUES (NULL, ?, ?, ?);
			DELETE FROM query_batches WHERE id < (SELECT id FROM query_batches WHERE ended >= ? ORDER BY id LIMIT 1)`,
			database, b.ended.UnixNano(), b.encoded, b.ended.Add(-queryRetention).UnixNano())
		return err
	})
}

// Queries yields the logged statements, newest first. An error ends the sequence.
func (l *Ledger) Queries() iter.Seq2[*Query, error] {
	return func(yield func(*Query, error) bool) {
		if err := l.awaitQueries(); err != nil {
			yield(nil, err)
			return
		}
		batch := storedBatch{math.MaxInt64, slices.Clone(l.pending.encoded)}
		for batch.id != 0 {
			queries, err := decodeQueries(batch.encoded)
			for _, q := range slices.Backward(queries) {
				if !yield(q, nil) {
					return
				}
			}
			if err == nil {
				batch, err = l.batchBefore(batch.id)
			}
			if err != nil {
				yield(nil, l.failure(err))
				return
			}
		}
	}
}

type storedBatch struct {
	id      int64
	encoded []byte
}

// batchBefore returns the zero batch when there is no earlier one.
func (l *Ledger) batchBefore(id int64) (storedBatch, error) {
	var batch storedBatch
	if !l.exists() {
		return batch, nil
	}
	database, err := l.enter()
	if err != nil {
		return batch, err
	}
	err = l.log.QueryRow("SELECT id, queries FROM query_batches WHERE id < ? AND database = ? ORDER BY id DESC LIMIT 1",
		id, database).Scan(&batch.id, &batch.encoded)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return batch, err
}

func decodeQueries(encoded []byte) ([]*Query, error) {
	var queries []*Query
	d := decoder{rest: encoded}
	for len(d.rest) > 0 {
		q := &Query{
			ID: d.text(), Session: d.text(), Text: d.text(), Database: d.text(), Schema: d.text(),
			Type: d.text(), Tag: d.text(),
			ErrorMessage: d.text(), ErrorCode: int(d.number()), Start: time.Unix(0, d.number()).UTC(),
		}
		q.End, q.Rows = q.Start.Add(time.Duration(d.number())), d.number()
		queries = append(queries, q)
	}
	if d.damaged {
		return nil, errors.New("a batch of queries is damaged")
	}
	return queries, nil
}
