// Package recordtest lets the tests of a file format see a block record by record.
package recordtest

import (
	"copyinto/executor/format/record"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// Record is one decoded record.
type Record struct {
	Cells  []Cell
	Faults []fault.Fault
}

// Cell is a value of its field's type or, when Unparsed is set, a text for the pipeline to convert.
type Cell struct {
	Value    value.Value
	Unparsed bool
}

// Read decodes a block of so many fields, a few records at a time.
func Read(b record.Block, fields int) (all []Record, err error) {
	const few = 5
	c := record.Column{Scratch: new([]byte)}
	for {
		c.Troubles.Reset()
		records := make([]Record, b.Next(few, &c.Troubles))
		if len(records) == 0 {
			return all, nil
		}
		addFaults(records, &c)
		for field := range fields {
			values := make([]value.Value, len(records))
			c.Reset(values, 1)
			if err := b.Fill(field, &c); err != nil {
				return nil, err
			}
			addCells(records, &c, values)
			addFaults(records, &c)
		}
		all = append(all, records...)
	}
}

func addFaults(records []Record, c *record.Column) {
	for _, f := range c.Faults {
		records[f.Row].Faults = append(records[f.Row].Faults, f.Fault)
	}
}

func addCells(records []Record, c *record.Column, values []value.Value) {
	for row, v := range values {
		cell := Cell{Value: v}
		if text := c.Spanned(row); text != "" {
			cell = Cell{value.OfText(text), true}
		}
		records[row].Cells = append(records[row].Cells, cell)
	}
	for _, row := range c.Texts {
		cells := records[row].Cells
		cells[len(cells)-1].Unparsed = true
	}
}
