package doctor

import (
	"context"

	"copyinto/executor/files"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/plan/fault"
)

// violations gives a cause for each key that a load's rows break.
// Whatever stops it will stop the load too, which reports that.
func (d *Doctor) violations(ctx context.Context, s *session.Session, stmt grammar.Statement) []Cause {
	if RowsetOf(stmt) != nil {
		return nil // the rest of its statement makes the rows
	}
	p, err := d.Plan(ctx, s, stmt)
	if err != nil || p.DryRun || !load.HasKeys(p.Target) {
		return nil
	}
	var causes []Cause
	byConstraint := map[string]int{}
	_ = load.Violations(ctx, s, p, func(file *files.File, reject *fault.Reject) {
		first := &reject.Faults[0]
		i, known := byConstraint[first.Constraint]
		if !known {
			i, byConstraint[first.Constraint], causes = len(causes), len(causes), append(causes, causeOf(first.Err))
		}
		causes[i].Rows++
		if len(causes[i].Samples) < samplesKept {
			causes[i].Samples = append(causes[i].Samples, sampleOf(file, reject, first))
		}
	})
	return causes
}
