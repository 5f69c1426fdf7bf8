package pipeline

import (
	"copyinto/executor/format/delimited"
	"copyinto/executor/format/record"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// decodeBlock takes the records of a file that describes its own, a frame at a time and then a field at a time.
func (w *worker) decodeBlock() error {
	block, c := w.batch.block, &w.column
	c.Scratch = w.scratch
	present := make([]bool, len(w.fields))
	defer w.batch.file.sawFields(present)
	for {
		c.Troubles.Reset()
		rows := block.Next(w.frameRows(0), &c.Troubles)
		if rows == 0 {
			return nil
		}
		w.reset(rows)
		clear(w.values)
		w.condemn(&c.Troubles)
		for i := range w.fields {
			f := &w.fields[i]
			if f.Metadata != plan.NoMetadata {
				continue
			}
			c.Reset(w.values[f.slot:], w.stride)
			if err := block.Fill(i, c); err != nil {
				return err
			}
			present[i] = present[i] || c.Present
			w.takeColumn(f, c)
		}
		w.finish(placeInPlan, func(int) int32 { return 1 })
	}
}

// condemn rejects the records that are at fault as a whole.
func (w *worker) condemn(t *record.Troubles) {
	w.noteHazards(t)
	for _, f := range t.Faults {
		w.blame(f.Row, finding{Fault: f.Fault, slot: -1, source: -1})
		w.skip(f.Row)
	}
}

func (w *worker) noteHazards(t *record.Troubles) {
	for _, h := range t.Hazards {
		w.note(h.Row, h.Hazard, 0)
	}
}

func (w *worker) takeColumn(f *field, c *record.Column) {
	w.noteHazards(&c.Troubles)
	if f.required {
		w.requireValues(f, c)
	}
	for _, cause := range c.Faults {
		w.blameField(cause.Row, f, cause.Fault)
	}
	if c.Spans != nil {
		w.takeSpans(f, c)
	}
	for _, row := range c.Texts {
		text := w.row(int(row))[f.slot].Text()
		if w.engine.statedPage != nil {
			text = w.mendUTF8(int(row), f, text)
		}
		w.takeText(int(row), f, text, c.AllUTF8)
	}
}

// requireValues faults the rows to which the reader gave nothing.
func (w *worker) requireValues(f *field, c *record.Column) {
	faults := c.Faults
	for row := range w.rows {
		if len(faults) > 0 && faults[0].Row == row {
			faults = faults[1:]
		} else if w.values[row*w.stride+f.slot].IsNull() && c.Spanned(row) == "" {
			w.setNull(row, f)
		}
	}
}

func (w *worker) takeSpans(f *field, c *record.Column) {
	column := convert.Column{Data: c.Data, Spans: c.Spans, Step: 1, Left: w.everyRow()}
	values, stride := w.values[f.slot:], w.stride
	if f.numbers != nil && w.engine.plainNumbers {
		column.Left = w.someRows
		f.numbers.Parse(&column, values, stride)
	}
	parse, verbatim := f.parser.Parse, f.parser.Verbatim
	suspect, trims := &w.engine.nulls.Suspect, w.plan.Format.TrimSpace
	for _, i := range column.Left {
		row := int(i)
		switch text := value.Alias(c.Data[c.Spans[row].Start:c.Spans[row].End]); {
		case text == "":
		case trims || suspect[text[0]]:
			w.takeText(row, f, text, true)
		case len(text) <= verbatim, len(text) == f.parser.StoredLength && convert.IsStoredMoment(text):
			values[row*stride] = value.OfText(text)
		default:
			v, outcome := parse(text, w.scratch)
			values[row*stride] = v
			if outcome != (convert.Outcome{}) {
				w.judge(row, f, text, outcome)
			}
		}
	}
}

// takeText treats a text as a delimited field.
func (w *worker) takeText(row int, f *field, text string, valid bool) {
	if w.plan.Format.TrimSpace {
		text = delimited.TrimSpace(text)
	}
	if w.engine.nulls.Has(text) {
		w.setNull(row, f)
	} else {
		w.convertText(row, f, text, valid)
	}
}
