package pipeline

import (
	"slices"
	"sort"

	"copyinto/planner/plan/fault"
)

// tally counts hazards as records are handed over, and not as workers meet them,
// so that a load which stops early counts the same whatever was read ahead.
type tally struct {
	sightings [fault.HazardCount]fault.Sighting
	// byFile has the hazards of each file that has any, by its index.
	byFile  map[int]fault.Hazards
	ignored int64
	// passed is memory for one record's ignored faults.
	passed []fault.Fault
	// counted is how many of the batch's records are in the counts, and note the first of its notes that is not.
	counted, note int
	// taken is how many of the batch's records the receiver is known to have taken.
	taken int
}

// HazardsIn gives those of the Findings that are in one file.
func (r *Run) HazardsIn(file int) fault.Hazards { return r.byFile[file] }

func (t *tally) add(s fault.Sighting) {
	if t.byFile == nil {
		t.byFile = map[int]fault.Hazards{}
	}
	t.byFile[s.File] |= fault.HazardsOf(s.Hazard)
	if seen := &t.sightings[s.Hazard]; seen.Rows > 0 {
		seen.Rows += s.Rows
	} else {
		*seen = s
	}
}

// countUpTo counts the batch's records before end. Damage that the statement asks for is no news in a row that is not
// kept.
func (r *Run) countUpTo(end int, kept bool) {
	if r.batch == nil || end <= r.counted {
		return
	}
	if r.counted == 0 && r.records == r.file.Skipped && kept {
		r.suspectHeader()
	}
	notes := r.batch.notes
	for r.counted = end; r.note < len(notes) && int(notes[r.note].record) < end; r.note++ {
		switch n := notes[r.note]; {
		case !kept && !n.hazard.Damages():
		case n.hazard == ignoredFaults:
			r.reportIgnored(n)
		case r.byFile[r.file.index].Has(n.hazard):
			r.sightings[n.hazard].Rows++
		default:
			r.add(fault.Sighting{
				Hazard: n.hazard, Rows: 1, File: r.file.index, Line: r.lineOf(int(n.record)), Column: int(n.detail),
			})
		}
	}
}

func (r *Run) reportIgnored(n note) {
	r.ignored += int64(n.detail)
	if r.feed.Ignored != nil {
		r.passed = r.batch.faults.appendRange(r.passed[:0], n.firstFault, n.firstFault+int32(n.detail))
		r.feed.Ignored(r.describe(int(n.record), r.file.shape.width, r.passed))
	}
}

// noteIgnored adds the faults that the ordered steps have ignored in a record to those that the workers have.
func (r *Run) noteIgnored(record int) {
	b := r.batch
	r.passed = r.finisher.ignoredIn(r.passed, 0, r.placeInFile)
	at := sort.Search(len(b.notes), func(i int) bool { return int(b.notes[i].record) > record })
	b.notes = slices.Insert(b.notes, at, b.keepIgnored(int32(record), r.passed))
}

// suspectHeader looks at a file's first row.
func (r *Run) suspectHeader() {
	if !r.feed.watches(fault.HeaderLoaded) || r.file.reader != nil {
		return
	}
	if _, end := r.batch.bounds(0); looksLikeHeader(r.feed.engine, &r.file.shape, r.batch.data[:end]) {
		r.add(fault.Sighting{Hazard: fault.HeaderLoaded, Rows: 1, File: r.file.index, Line: r.lineOf(0)})
	}
}

// Findings gives the hazards of the records so far, and the number of their faults that were ignored.
func (r *Run) Findings() (sightings []fault.Sighting, ignored int64) {
	r.countUpTo(min(r.taken, r.record), true)
	for _, s := range r.sightings {
		if s.Rows > 0 {
			sightings = append(sightings, s)
		}
	}
	return sightings, r.ignored
}
