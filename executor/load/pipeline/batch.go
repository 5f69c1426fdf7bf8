package pipeline

import (
	"bytes"

	"copyinto/executor/format/record"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// Rows collects a batch's finished rows, in the form that their receiver wants.
type Rows interface {
	// AddRows takes some rows. Their slice is reused at once; the text in it stays valid until Reset.
	AddRows(rows value.Grid)
	Reset()
}

// Values are Rows kept as they are.
type Values struct {
	width, rows int
	values      []value.Value
}

// AddRows keeps some rows.
func (v *Values) AddRows(rows value.Grid) {
	v.width, v.rows = rows.Width, v.rows+rows.Rows
	for i := range rows.Rows {
		v.values = append(v.values, rows.Row(i)...)
	}
}

// Reset drops all rows.
func (v *Values) Reset() { v.values, v.rows = v.values[:0], 0 }

// Len is the number of rows.
func (v *Values) Len() int { return v.rows }

// Row gives the row at index.
func (v *Values) Row(index int) []value.Value { return v.values[index*v.width:][:v.width] }

// batch is a piece of a file on its way through the pipeline. Batches are reused.
type batch struct {
	file *openFile
	// last marks a file's last batch, which may be empty.
	last bool
	// progress is how many of the file's stored bytes have been read.
	progress int64
	err      error
	ready    chan struct{}

	// A delimited file gives a chunk, and any other a block.
	chunk
	block record.Block

	// records counts all the records. Those that are not exceptions are the rows, in order.
	records    int
	rows       Rows
	exceptions []exception
	faults     faultList
	notes      []note
	scratch    []byte
}

// chunk is text that is guessed to start at a record. It goes on past limit, for the scanner to look ahead.
type chunk struct {
	buffer, data []byte
	limit        int
	// unsplit leaves the chunk to the seam.
	unsplit bool
	// offset is the chunk's place in the file's text.
	offset int64
	// ends holds the end of each record, and consumed that of the last whole one.
	ends     []int32
	consumed int
	// lines counts the line feeds up to consumed; counted holds that count up to some earlier place.
	lines   int
	counted struct{ upTo, lines int }
}

// exception is a record that is not a row. It is rejected for a range of the batch's faults, or is blank and has none.
type exception struct{ record, fields, firstFault, endFault int32 }

// note is a hazard that a record met or, with no hazard, a count of the faults that it had ignored.
type note struct {
	record int32
	// detail is the hazard's column, or the count.
	detail uint16
	hazard fault.Hazard
	// firstFault is where the ignored faults start among the batch's.
	firstFault int32
}

const ignoredFaults = fault.HazardCount

// keepIgnored adds a record's ignored faults to the batch's, and gives the note that finds them.
func (b *batch) keepIgnored(record int32, faults []fault.Fault) note {
	n := note{record: record, detail: uint16(len(faults)), hazard: ignoredFaults, firstFault: b.faults.count}
	b.faults.add(faults)
	return n
}

func (b *batch) clearResults() {
	b.records, b.consumed, b.lines = 0, 0, 0
	b.counted.upTo, b.counted.lines = 0, 0
	b.ends, b.exceptions, b.notes, b.scratch = b.ends[:0], b.exceptions[:0], b.notes[:0], b.scratch[:0]
	b.faults.reset()
	if b.rows != nil {
		b.rows.Reset()
	}
}

// bounds gives the range of the chunk that holds a record.
func (c *chunk) bounds(index int) (start, end int) {
	if index > 0 {
		start = int(c.ends[index-1])
	}
	return start, int(c.ends[index])
}

// linesBefore counts the line feeds before a place. The places must come in ascending order.
func (c *chunk) linesBefore(at int) int {
	c.counted.lines += countLines(c.data[c.counted.upTo:at])
	c.counted.upTo = at
	return c.counted.lines
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
