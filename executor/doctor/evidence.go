package doctor

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/executor/format/sniff"
	"copyinto/executor/load"
	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

const (
	samplesKept = 3
	valuesKept  = 200
	// longestKept bounds what is kept of one value or one sample's side.
	longestKept = 200
)

// evidence is what one dry run showed.
type evidence struct {
	stmt grammar.Statement
	// plan is nil when the statement does not compile; err is why, or why the run broke off.
	plan   *plan.Load
	err    error
	result load.Result
	// partial is set when the run stopped at the end of its window.
	partial bool

	groups  []*group
	byKey   map[symptom]*group
	latest  *group
	columns map[int]*columnFaults
	// weight adds up how wrong each rejected row is, from 1 for one that cannot be split.
	weight float64
	// suspect is the file to look into: the first with something wrong, or else the first.
	suspect *files.File
	// sample is its start in the statement's encoding, and undecoded the same in none.
	sample, undecoded *sniff.Sample
	layout            *sniff.Layout
	// stored are its columns, if it declares them and could not be read.
	stored []record.Heading
	// misplaced lists the columns that take another column's field, going by the header or the aliases.
	misplaced []string
	// These name the other files that lack the suspect's header, have it in another order, or have another separator.
	headless, reordered, otherSeparator []string
	// overSkipped names the files whose first rows are data and are skipped, of which there are skipped in all.
	overSkipped []string
	skipped     int64
}

// symptom is what the rows of a group have in common: their first fault, and what sort of row they are.
type symptom struct {
	kind   fault.Kind
	detail fault.Detail
	column string
	sort   rowSort
}

type rowSort uint8

const (
	ordinaryRow rowSort = iota
	topRow
	lastRow
	blankRow
	placeholderRow
)

type group struct {
	symptom
	rows    int64
	samples []Sample
	// backslash is set when some row has one.
	backslash bool
	// firstRecord and lastRecord number the earliest and the latest row, from the top of their files.
	firstRecord, lastRecord int64
}

// columnFaults are all the bad values of one column, whether or not they were their row's first fault.
type columnFaults struct {
	count   [fault.Check + 1]int64
	values  [fault.Check + 1][]string
	samples [fault.Check + 1][]Sample
	// longest is the length of the longest bad value, in bytes.
	longest int
}

func (e *evidence) add(file *files.File, reject *fault.Reject) error {
	if e.suspect == nil {
		e.suspect = file
	}
	first := &reject.Faults[0]
	key := symptom{kind: first.Kind, detail: first.Detail, sort: sortOf(reject)}
	switch {
	case first.Kind == fault.Encoding:
		e.weight += 0.95 // it splits, which is progress
	case first.Kind < fault.Conversion:
		e.weight++
	default:
		e.weight += 0.5 + 0.4*float64(len(reject.Faults))/float64(len(e.plan.Columns)+len(reject.Faults))
	}
	if first.Column > 0 && first.Kind >= fault.Conversion {
		key.column = e.plan.Columns[first.Column-1].Name
	}
	g := e.groupOf(key, reject.Record)
	g.rows, g.lastRecord = g.rows+1, reject.Record
	g.backslash = g.backslash || g.rows < valuesKept && slices.Contains(reject.Decoded(), '\\')
	if len(g.samples) < samplesKept {
		g.samples = append(g.samples, sampleOf(file, reject, first))
	}
	for i := range reject.Faults {
		if f := &reject.Faults[i]; f.Column > 0 && f.Kind >= fault.Conversion {
			e.addValue(file, reject, f)
		}
	}
	return nil
}

func (e *evidence) groupOf(key symptom, record int64) *group {
	if e.latest == nil || e.latest.symptom != key {
		e.latest = e.byKey[key]
	}
	if e.latest == nil {
		e.latest = &group{symptom: key, firstRecord: record}
		e.byKey[key], e.groups = e.latest, append(e.groups, e.latest)
	}
	return e.latest
}

// mendedIn counts the bad values of a column that a later run does not have, and gives samples of them.
func (e *evidence) mendedIn(column int, later *evidence) (count int64, samples []Sample) {
	before, after := cmp.Or(e.columns[column], &columnFaults{}), cmp.Or(later.columns[column], &columnFaults{})
	for kind := range before.count {
		if gone := before.count[kind] - after.count[kind]; gone > 0 {
			count, samples = count+gone, append(samples, before.samples[kind]...)
		}
	}
	return count, samples[:min(len(samples), samplesKept)]
}

func (e *evidence) addValue(file *files.File, reject *fault.Reject, f *fault.Fault) {
	c := e.columns[f.Column-1]
	if c == nil {
		c = &columnFaults{}
		e.columns[f.Column-1] = c
	}
	c.count[f.Kind]++
	if c.count[f.Kind] <= samplesKept {
		c.samples[f.Kind] = append(c.samples[f.Kind], sampleOf(file, reject, f))
	}
	longer := f.Kind != fault.Conversion && len(f.Value) > c.longest
	if longer {
		c.longest = len(f.Value)
	}
	// The search for repeats is bounded too, or a million equal values would each pay for it.
	wanted := c.count[f.Kind] <= 10*valuesKept && len(c.values[f.Kind]) < valuesKept
	if len(f.Value) <= longestKept && (longer || wanted && !slices.Contains(c.values[f.Kind], f.Value)) {
		c.values[f.Kind] = append(c.values[f.Kind], strings.Clone(f.Value))
	}
}

func sortOf(reject *fault.Reject) rowSort {
	first := &reject.Faults[0]
	isContent := func(b byte) bool { return !strings.ContainsRune(" \t\r\n,;|", rune(b)) }
	switch {
	case !slices.ContainsFunc(reject.Decoded(), isContent):
		return blankRow
	case first.Kind == fault.Conversion && len(first.Value) < 8 && sniff.IsPlaceholder(first.Value):
		return placeholderRow
	case reject.Record == 1:
		return topRow
	case reject.Last:
		return lastRow
	}
	return ordinaryRow
}

// saw returns the sighting of a hazard, or nil.
func (e *evidence) saw(hazard fault.Hazard) *fault.Sighting {
	if i := slices.IndexFunc(e.result.Hazards, func(s fault.Sighting) bool { return s.Hazard == hazard }); i >= 0 {
		return &e.result.Hazards[i]
	}
	return nil
}

// fileOf is the file where a hazard was first seen, or nil.
func (e *evidence) fileOf(seen fault.Sighting) *files.File {
	if seen.File >= len(e.result.Files) {
		return nil
	}
	return e.result.Files[seen.File].File
}

// find returns the first group that matches, or nil.
func (e *evidence) find(matches func(*group) bool) *group {
	if i := slices.IndexFunc(e.groups, matches); i >= 0 {
		return e.groups[i]
	}
	return nil
}

func (e *evidence) has(kind fault.Kind) bool {
	return e.find(func(g *group) bool { return g.kind == kind }) != nil
}

func (e *evidence) mostRowsHave(kind fault.Kind) bool {
	var rows int64
	for _, g := range e.groups {
		if g.kind == kind {
			rows += g.rows
		}
	}
	return rows*2 > e.result.Parsed
}

func (e *evidence) rowsOf(key symptom) int64 {
	if g := e.byKey[key]; g != nil {
		return g.rows
	}
	return 0
}
