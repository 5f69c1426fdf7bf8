package doctor

import (
	"bytes"

	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// The scores of a load that does not get as far as rows.
const (
	brokenScore  = 2000
	noFilesScore = 1000
)

// score says how wrong the load is; 0 is clean. It goes by shares of rows, so that windows can be compared.
func (e *evidence) score() float64 {
	switch {
	case e.err != nil:
		return brokenScore
	case e.suspect == nil:
		return noFilesScore
	}
	records := e.result.Parsed
	for _, file := range e.result.Files {
		records -= file.Blank
	}
	parsed := float64(max(records, 1))
	score := (e.weight+0.1*float64(e.skipped))/parsed + float64(len(e.misplaced))
	for _, seen := range e.result.Hazards {
		switch share := min(1, float64(max(seen.Rows, 1))/parsed); {
		case seen.Hazard == fault.UncheckedConstraints:
			score++ // checking them may rightly reject any share of the rows
		case !seen.Hazard.Rejects() || e.plan.Settings.Exact:
			score += 0.3 * share
		}
	}
	if e.result.Parsed == 0 && e.layout != nil && len(e.layout.Rows) > 0 {
		score += 2 // the file has rows, and the statement sees none
	}
	return score + e.layoutScore()
}

// layoutScore counts what the share of rejects can miss, because the rows have another fault
// too or a short row is no fault.
func (e *evidence) layoutScore() (score float64) {
	if e.layout == nil || e.plan.Format.Type != plan.Delimited || e.hasFormatFile() {
		return 0
	}
	separator := e.plan.Format.Delimited.FieldTerminator
	isOther := e.layout.Format.Delimited.FieldTerminator != separator &&
		e.layout.Width > 1 && e.layout.Width == len(e.plan.Fields)
	if isOther && (e.result.Rejected*2 > e.result.Parsed || !bytes.Contains(e.sample.Text, []byte(separator))) {
		score += 0.5
	}
	isAtTop := func(g *group) bool { return g.firstRecord <= int64(e.layout.Titles)+1 }
	if e.layout.Header != nil && e.find(isAtTop) != nil {
		score += 0.25
	}
	return score
}
