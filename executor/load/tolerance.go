package load

import (
	"copyinto/executor/files"
	"copyinto/executor/load/wording"
	"copyinto/planner/plan/fault"
)

// mostReasons is how many rejects a summary describes.
const mostReasons = 12

// tolerate passes over a reject if the policy allows one more, and tells of it as the server would.
func (j *job) tolerate(r *fault.Reject, boundless bool) error {
	if !boundless && j.tolerated >= j.plan.Policy.MaxRejects {
		return j.abort(r, false)
	}
	if err := j.checkShare(j.parsed()-1, false); err != nil {
		return err
	}
	j.tolerated++
	file := j.outcome().File
	if j.plan.Policy.RejectSample > 0 {
		j.unsampled = &unsampled{r.Clone(), file, j.parsed()}
	}
	if wording.Announces(j.plan) {
		if message := wording.Tolerated(j.plan, file, r.CloneFaults()); message != nil {
			j.session.Out.Error(message)
		}
	}
	if len(j.reasons) < mostReasons && wording.Summarises(j.plan) {
		j.reasons = append(j.reasons, wording.DedicatedReason(j.plan, file.URL, r))
	}
	return nil
}

// parsed counts the rows that the load has read.
func (j *job) parsed() int64 { return j.parsedBefore + j.outcome().Parsed }

// unsampled is the latest reject, while the share of rejects has not been checked since.
type unsampled struct {
	reject *fault.Reject
	file   *files.File
	// row is its number among all the load's rows.
	row int64
}

// checkShare applies a tolerance in percent, now that so many rows are read. The share is highest at the first
// sample after a reject, so no other needs checking, and sound rows cost nothing.
func (j *job) checkShare(read int64, atEnd bool) error {
	last, policy := j.unsampled, &j.plan.Policy
	if last == nil {
		return nil
	}
	sample := (last.row + policy.RejectSample - 1) / policy.RejectSample * policy.RejectSample
	if sample > read && !atEnd {
		return nil
	}
	j.unsampled = nil
	count := wording.Count{Read: min(sample, read), Rejected: j.tolerated}
	if float64(count.Rejected)*100 <= policy.RejectPercent*float64(count.Read) {
		return nil
	}
	return refusal{wording.Exceeded(j.plan, last.file, last.reject, count)}
}
