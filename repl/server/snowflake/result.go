package snowflake

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"copyinto/executor/session"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/repl/server"
)

const (
	jsonFormat  = "json"
	arrowFormat = "arrow"
)

// result is the data of a statement's reply. It holds the first rows, and names the chunks that hold the rest.
type result struct {
	QueryID string        `json:"queryId"`
	Kind    statementKind `json:"statementTypeId"`
	Columns []columnType  `json:"rowtype"`
	Format  string        `json:"queryResultFormat"`
	// Total and Returned both count all the rows.
	Total    int64           `json:"total"`
	Returned int64           `json:"returned"`
	Rows     json.RawMessage `json:"rowset"`
	// Arrow is empty for no rows, and never nil, which would be null.
	Arrow        []byte            `json:"rowsetBase64"`
	Chunks       []chunk           `json:"chunks,omitempty"`
	ChunkHeaders map[string]string `json:"chunkHeaders,omitempty"`
	ResultIDs    string            `json:"resultIds,omitempty"`
	ResultKinds  string            `json:"resultTypes,omitempty"`
	Parameters   []parameter       `json:"parameters"`
	*finalInfo

	// spool holds the chunks, if there are any.
	spool *spool
}

// finalInfo is how a driver follows USE.
type finalInfo struct {
	Database  string  `json:"finalDatabaseName"`
	Schema    string  `json:"finalSchemaName"`
	Warehouse *string `json:"finalWarehouseName"`
	Role      *string `json:"finalRoleName"`
}

func finalInfoOf(engine *server.Session) *finalInfo { return new(finalInfo(infoOf(engine))) }

// encoder turns rows into one chunk after another.
type encoder interface {
	add(row []value.Value) error
	// size is about how many bytes the rows since the last flush take.
	size() int
	// flush gives those rows, in bytes that are valid until the next add.
	flush() ([]byte, error)
}

const (
	// inlineBytes is how much of a result comes with the reply, and chunkBytes how much in each chunk.
	inlineBytes = 256 << 10
	chunkBytes  = 2 << 20
)

// output is the receiver of one statement. A reply has no place for messages, so only the server's log gets them.
type output struct {
	session.Silence
	engine  *server.Session
	origin  string
	isArrow bool
	// data is nil until the statement has given a result.
	data *result
}

func (e *execution) newOutput(kind statementKind) *output {
	// Drivers read counts and the like from JSON alone.
	isArrow := (kind == selectKind || kind == callKind) && e.client.readsArrow(e.engine)
	return &output{engine: e.engine, origin: e.client.origin, isArrow: isArrow}
}

// ResultSet reads all the rows, since a reply starts with their number.
func (o *output) ResultSet(columns []rows.Column, cursor rows.Cursor, settings value.Settings) (int64, error) {
	if err := o.discard(); err != nil {
		return 0, errors.Join(err, cursor.Close())
	}
	data := &result{Columns: columnTypes(columns), Format: jsonFormat, Rows: []byte("[]"), Arrow: []byte{}}
	o.data = data
	var out encoder = newJSONEncoder(columns, settings)
	if o.isArrow {
		data.Format, out = arrowFormat, newArrowEncoder(columns, settings)
	}
	limit, held := inlineBytes, 0
	err := rows.Each(rows.Ahead(cursor), func(row []value.Value) error {
		if out.size() >= limit {
			if err := o.take(out, held); err != nil {
				return err
			}
			limit, held = chunkBytes, 0
		}
		held++
		return out.add(row)
	})
	if err == nil && held > 0 {
		err = o.take(out, held)
	}
	return data.Total, err
}

// take moves so many rows from an encoder into the result.
func (o *output) take(from encoder, count int) error {
	encoded, err := from.flush()
	data := o.data
	switch {
	case err != nil:
	case data.Total > 0 || len(encoded) > chunkBytes: // a huge row is not kept in memory
		err = data.addChunk(o.origin, encoded, count)
	case o.isArrow:
		data.Arrow = bytes.Clone(encoded)
	default:
		data.Rows = slices.Concat([]byte("["), encoded, []byte("]"))
	}
	data.Total += int64(count)
	return err
}

// finish completes the result of a statement that has succeeded.
func (o *output) finish(id string, kind statementKind) (*result, error) {
	if o.data == nil {
		status := o.engine.Status(session.Executed)
		if _, err := o.ResultSet(status.Columns, status.Rows, o.engine.Scope.Settings); err != nil {
			return nil, err
		}
	}
	data := o.data
	data.QueryID, data.Kind, data.Returned = id, kind, data.Total
	data.Parameters, data.finalInfo = parametersOf(o.engine), finalInfoOf(o.engine)
	return data, nil
}

func (o *output) discard() error {
	if o.data == nil || o.data.spool == nil {
		return nil
	}
	return o.data.spool.file.Discard()
}
