package load

import (
	"strconv"

	"copyinto/executor/load/pipeline"
	"copyinto/executor/load/wording"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// refusal is the error of a load that a reject ends, as opposed to one that could not read or write.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// reject keeps a reject and applies the policy to it. It returns a refusal when the load must end.
func (j *job) reject(r *fault.Reject) error {
	for i := range r.Faults {
		// The row may be sound, so no tolerance covers it.
		if err := r.Faults[i].Err; diag.NotSupported.Is(err) {
			return err
		}
	}
	if j.plan.Redirect != nil {
		return j.rejectUnderRedirect(r)
	}
	policy := &j.plan.Policy
	if policy.Inserting {
		putFirst(r, (*fault.Fault).IsInFile)
	}
	if err := j.keep(r); err != nil {
		return err
	}
	boundless := policy.SkipFile || policy.MaxRejects == plan.Unlimited
	// A record before the data is rejected only when it may have swallowed some.
	if policy.IsFatal(&r.Faults[0]) || r.Row == 0 && !boundless || policy.Inserting && !r.Faults[0].IsInFile() {
		return j.abort(r, true)
	}
	if policy.EndsFile {
		return j.endFile(r)
	}
	return j.tolerate(r, boundless)
}

var warnFileEnded = &diag.Kind{
	Text: "the rest of {1} is passed over from line {2} on, as Snowflake does without a word at a bad record",
}

// endFile gives up a file at a record that cannot be read.
func (j *job) endFile(r *fault.Reject) error {
	if !r.Faults[0].IsInFile() {
		return j.abort(r, true)
	}
	j.tolerated++
	j.passingOver = true
	j.session.Out.Warn(warnFileEnded.New(j.outcome().File.Name, strconv.FormatInt(r.Line, 10)), false)
	return nil
}

func (j *job) rejectUnderRedirect(r *fault.Reject) error {
	fails := putFirst(r, func(f *fault.Fault) bool { return j.plan.Redirect.Disposition(f) == plan.FailLoad })
	if err := j.keep(r); err != nil {
		return err
	}
	if fails || r.Row == 0 {
		return j.abort(r, true)
	}
	if j.redirected == j.plan.Policy.MaxRejects {
		return refusal{wording.OverLimit(j.plan, j.outcome().File, r)}
	}
	j.redirected++
	return nil
}

// keepIgnored adds to the ledger a row that loads, with the faults that were ignored in it.
func (j *job) keepIgnored(r *fault.Reject) {
	if j.recording != nil && j.unkept == nil {
		j.unkept = j.recording.Ignored(r)
	}
}

// putFirst moves the first fault that passes a test to the front, where reports look, and reports whether there is one.
func putFirst(r *fault.Reject, test func(*fault.Fault) bool) bool {
	for i := range r.Faults {
		if test(&r.Faults[i]) {
			chosen := r.Faults[i]
			copy(r.Faults[1:], r.Faults[:i])
			r.Faults[0] = chosen
			return true
		}
	}
	return false
}

// keep counts a reject, and adds it to the ledger.
func (j *job) keep(r *fault.Reject) error {
	o := j.outcome()
	o.Parsed++
	o.Rejected++
	if o.First == nil {
		o.First = j.firstReject(r)
	}
	if j.quiet || o.File == nil && j.plan.Redirect == nil {
		return nil
	}
	if err := j.record(); err != nil {
		return err
	}
	return j.recording.Reject(r)
}

func (j *job) firstReject(r *fault.Reject) *FirstReject {
	r = r.CloneFaults()
	first := &FirstReject{Reject: r, Error: wording.FirstError(j.plan, j.outcome().File, r)}
	first.FaultLine, first.FaultCharacter = r.Place(&r.Faults[0])
	r.Raw, r.Text = nil, nil
	return first
}

// abort ends the load at a reject, which is fatal when no tolerance would have covered it.
func (j *job) abort(r *fault.Reject, fatal bool) error {
	r = r.CloneFaults()
	if j.plan.Policy.ParsingFirst && r.Row == 1 && !isMalformed(r) && j.run != nil && r.Faults[0].Kind < fault.Unique {
		r = r.Clone() // reading on reuses its buffer
		next, err := j.run.Next(1)
		if err == nil && next.Kind == pipeline.Rejected && isMalformed(next.Reject) {
			j.outcome().First = nil
			if err := j.keep(next.Reject); err != nil {
				return err
			}
			r = next.Reject.CloneFaults()
		}
	}
	if f := &r.Faults[0]; f.Kind == fault.Check && f.Err == nil {
		f.Err = wording.CheckViolation(j.plan.Target, f.Constraint, j.plan.Writes())
	}
	file := j.outcome().File
	if fatal {
		return refusal{wording.Abort(j.plan, file, r, true)}
	}
	return refusal{wording.Exceeded(j.plan, file, r, wording.Count{Read: j.parsed(), Rejected: j.tolerated + 1})}
}

func isMalformed(r *fault.Reject) bool {
	return r.Faults[0].Kind == fault.ColumnCount || r.Faults[0].Kind == fault.Quoting
}
