package pipeline

import (
	"slices"

	"copyinto/executor/format/delimited"
	"copyinto/planner/plan/fault"
)

// skipTitled passes over the rest of a file's top, when so many of the skipped lines were short. A server
// counts fields, so it takes a title and the header below it for one record, and a script may rely on that.
func (f *openFile) skipTitled(e *engine, short int) error {
	for range short {
		var r delimited.Record
		data, err := f.cutter.peekRecord(f.URL, f.shape.width, &r)
		if data == nil {
			return err
		}
		data = data[:min(len(data), int(r.End)+e.scanner.Lookahead())]
		for r.Flaw == fault.TooFewFields && r.Fields == 1 && int(r.End) < len(data) {
			e.scanner.Record(data, int(r.End), f.shape.width, &r, nil)
		}
		if r.Flaw != fault.Plain || r.TextEnd == r.End || !f.isHeader(e, data[r.Start:r.End]) {
			return nil
		}
		f.cutter.take(int(r.End))
	}
	f.sightings = slices.DeleteFunc(f.sightings, func(s fault.Sighting) bool { return s.Hazard == fault.ShortHeader })
	return nil
}

// isHeader reports whether a record names its columns, or has only words where several take numbers or dates.
func (f *openFile) isHeader(e *engine, record []byte) bool {
	misfits := 0
	for i, text := range e.scanner.Texts(record) {
		if text == "" {
			continue
		}
		switch e.fit(i+1, []byte(text)) {
		case delimited.Fits:
			return false
		case delimited.Misfits:
			misfits++
		}
	}
	return misfits > 1 || looksLikeHeader(e, &f.shape, record)
}
