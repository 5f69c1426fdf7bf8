package load

import (
	"copyinto/executor/load/pipeline"
	"copyinto/executor/sqlite/sink"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// tableRows are rows that a worker has laid out for the sink.
type tableRows struct {
	*sink.Batch
	// values holds the same rows to be shown; nil when they will not be.
	values *pipeline.Values
}

func (r *tableRows) AddRows(rows value.Grid) {
	r.Add(rows)
	if r.values != nil {
		r.values.AddRows(rows)
	}
}

func (r *tableRows) Reset() {
	r.Batch.Reset()
	if r.values != nil {
		r.values.Reset()
	}
}

func newTableRows(t *catalog.Table, withValues bool) *tableRows {
	r := &tableRows{Batch: sink.NewBatch(t)}
	if withValues {
		r.values = &pipeline.Values{}
	}
	return r
}
