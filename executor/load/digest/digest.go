// Package digest sums up rejected rows by cause, in memory that does not grow with their number.
package digest

import (
	"cmp"
	"slices"

	"copyinto/executor/load/wording"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// Digest is some rejects, grouped by cause and column. The zero Digest is empty.
type Digest struct {
	// Rows counts the rejects. Each may have several faults.
	Rows   int64
	causes map[Key]*Cause
}

// Key is what the faults of a cause share.
type Key struct {
	// Column is "" where the whole row is at fault.
	Column     string
	Kind       fault.Kind
	Detail     fault.Detail
	Constraint string
}

// Cause is the faults that have one Key.
type Cause struct {
	Key
	Rows int64
	// Type is what the values did not fit, and Model the form that the load reads it in; "" for any.
	Type  value.Type
	Model string
	// Files counts the files that they are in.
	Files int
	// Examples differ in their values, where the faults do.
	Examples []Example

	lastFile string
	order    int
}

// Example is one fault in its record.
type Example struct {
	Sample
	Message string
	value   string
}

// Add counts a reject of a file. The rejects of one file must come together.
func (d *Digest) Add(p *plan.Load, file string, reject *fault.Reject) {
	d.Rows++
	for i := range reject.Faults {
		f := &reject.Faults[i]
		key := Key{Kind: f.Kind, Detail: f.Detail, Constraint: f.Constraint}
		if f.Kind != fault.ColumnCount {
			key.Column = wording.ColumnName(p, f)
		}
		cause := d.causeOf(key)
		if cause.Rows == 0 {
			cause.Type = wording.TypeAtFault(p, f)
			cause.Model = modelOf(cause.Type, p.Settings)
		}
		if cause.Rows == 0 || cause.lastFile != file {
			cause.Files++
		}
		cause.Rows++
		cause.lastFile = file
		if cause.makeRoomFor(f.Value) {
			kept := reject.CloneFaults()
			f = &kept.Faults[i]
			example := Example{SampleOf(file, kept, f), wording.Message(p, kept, f), f.Value}
			cause.Examples = append(cause.Examples, example)
		}
	}
}

func modelOf(t value.Type, settings value.Settings) string {
	switch {
	case t.Kind == value.Date:
		return settings.DateFormat
	case t.Kind == value.Time:
		return settings.TimeFormat
	case t.Kind.IsTimestamp():
		return settings.TimestampFormat
	}
	return ""
}

func (d *Digest) causeOf(key Key) *Cause {
	if d.causes == nil {
		d.causes = map[Key]*Cause{}
	}
	if d.causes[key] == nil {
		d.causes[key] = &Cause{Key: key, order: len(d.causes)}
	}
	return d.causes[key]
}

// makeRoomFor reports whether a value should become an example. A new one displaces one that repeats another.
func (c *Cause) makeRoomFor(value string) bool {
	if len(c.Examples) < SamplesKept {
		return true
	}
	firstWith := func(value string) int {
		return slices.IndexFunc(c.Examples, func(e Example) bool { return e.value == value })
	}
	if firstWith(value) >= 0 {
		return false
	}
	for i, example := range slices.Backward(c.Examples) {
		if firstWith(example.value) < i {
			c.Examples = slices.Delete(c.Examples, i, i+1)
			return true
		}
	}
	return false
}

// Causes lists them with the commonest first.
func (d *Digest) Causes() []*Cause {
	causes := make([]*Cause, 0, len(d.causes))
	for _, cause := range d.causes {
		causes = append(causes, cause)
	}
	slices.SortFunc(causes, func(a, b *Cause) int { return cmp.Or(cmp.Compare(b.Rows, a.Rows), a.order-b.order) })
	return causes
}
