package doctor

import (
	"context"
	"slices"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/files"
	"copyinto/executor/load"
	"copyinto/executor/load/digest"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// violations gives a cause for each key that a load's rows break.
// Whatever stops it will stop the load too, which reports that.
func (d *Doctor) violations(ctx context.Context, s *session.Session, stmt grammar.Statement) []Cause {
	if remedy.RowsetOf(stmt) != nil {
		return nil // the rest of its statement makes the rows
	}
	p, err := d.Plan(ctx, s, stmt)
	if err != nil || p.DryRun || p.Target == nil {
		return nil
	}
	causes := brokenChecks(ctx, s, p)
	if !load.HasKeys(p.Target) {
		return causes
	}
	byConstraint := map[string]int{}
	_ = load.Violations(ctx, s, p, func(file *files.File, reject *fault.Reject) {
		first := &reject.Faults[0]
		i, known := byConstraint[first.Constraint]
		if !known {
			i, byConstraint[first.Constraint] = len(causes), len(causes)
			cause := causeOf(first.Err)
			cause.Code, cause.BadData = first.Kind.String(), true
			causes = append(causes, cause)
		}
		causes[i].Rows++
		if len(causes[i].Samples) < digest.SamplesKept {
			causes[i].Samples = append(causes[i].Samples, digest.SampleOf(file.Name, reject, first))
		}
	})
	return causes
}

// brokenChecks gives a cause for the rows that break a CHECK constraint which the load enforces.
func brokenChecks(ctx context.Context, s *session.Session, p *plan.Load) (causes []Cause) {
	isCheck := func(c catalog.Constraint) bool { return c.Kind == catalog.Check && c.Enforced }
	if p.Policy.SkipChecks || !slices.ContainsFunc(p.Target.Constraints, isCheck) {
		return nil
	}
	var found outcome
	_, _ = load.Rehearse(ctx, s, p, func(file *files.File, reject *fault.Reject) error {
		if reject.Faults[0].Kind == fault.Check {
			found.addReject(p, file, reject)
		}
		return nil
	})
	for _, r := range found.faults {
		r.cause.BadData = true
		causes = append(causes, r.cause)
	}
	return causes
}
