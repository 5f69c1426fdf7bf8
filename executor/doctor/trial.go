package doctor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/files"
	"copyinto/executor/load"
	"copyinto/executor/load/digest"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// outcome is how a script did on some files.
type outcome struct {
	// err is set when it could not read them through, and refusal when a row would end it.
	err, refusal error
	// dropped counts the files that it would give up.
	dropped          int
	loaded, rejected int64
	// wrong counts the rows that the truth lacks, and missing those of the truth that it lacks.
	wrong, missing int64
	// excused counts the rejects for a computed column, of which a reading knows nothing.
	excused int64
	rows    tally
	// odd are the first of the wrong rows.
	odd [][]value.Value

	result  load.Result
	hazards []hazard
	// faults are the rejects, by their first fault.
	faults   []*rejects
	warnings int
	notText  bool
}

type hazard struct {
	fault.Hazard
	cause Cause
}

// rejects are the rejected rows that have the same first fault.
type rejects struct {
	kind   fault.Kind
	detail fault.Detail
	column int
	cause  Cause
}

const oddKept = 200

// listener keeps a trial's messages from the user, and counts its warnings.
type listener struct {
	session.Silence
	shown    session.Receiver
	warnings int
}

func (l *listener) Progress(label string, done, total int64) { l.shown.Progress(label, done, total) }

func (l *listener) Warn(*diag.Error, bool) { l.warnings++ }

// try runs a script on the files of a truth, holds its rows against that, and undoes whatever it did.
func (x *examination) try(ctx context.Context, script *remedy.Script, t *truth) *outcome {
	o, heard := &outcome{}, &listener{shown: x.Session.Out}
	s := x.Session.ShownTo(heard)
	s.Scope.Settings.DateOrder = cmp.Or(script.DateOrder, s.Scope.Settings.DateOrder)
	if t.files != nil {
		ctx = files.WithStandIns(ctx, t.files)
	}
	if t.reading != nil {
		o.rows = newTally(t.files, t.limit)
	}
	run := func() error {
		if script.Setup != "" {
			if err := x.executeAll(ctx, s, script.Setup); err != nil {
				return err
			}
		}
		err := x.tryReader(ctx, s, script, t, o)
		o.warnings = heard.warnings
		if err != nil || script.Query == "" || o.refusal != nil {
			return err
		}
		return x.tryQuery(ctx, s, script, t, o)
	}
	if script.Setup == "" {
		o.err = run()
	} else {
		o.err = s.DB.Rehearse(run)
	}
	if t.reading != nil {
		o.wrong, o.missing = o.rows.surplus(t.rows), t.rows.surplus(o.rows)
		o.wrong, o.missing = max(o.wrong, o.loaded-t.count), max(o.missing, t.count-o.loaded)
		o.missing = max(o.missing-o.excused, 0)
	}
	return o
}

// tryReader rehearses the statement that reads the files. Unless a query follows, its rows are the script's.
func (x *examination) tryReader(
	ctx context.Context, s *session.Session, script *remedy.Script, t *truth, o *outcome,
) error {
	stmt, err := x.parse(s, x.subject.ForTrial(script))
	if err != nil {
		return err
	}
	p, err := x.Plan(ctx, s, stmt)
	if err != nil {
		return err
	}
	p.Limit = t.limit
	trial := load.Trial{Reject: func(file *files.File, reject *fault.Reject) error {
		o.addReject(p, file, reject)
		if script.Query == "" && x.subject.IsComputed(reject.Faults[0].Column-1) {
			o.excused++
		}
		return nil
	}}
	if t.reading != nil && script.Query == "" {
		// A broken CHECK is no fault of the reading. The real run finds those, as it does broken keys.
		p.Policy.SkipChecks = true
		row := make([]value.Value, len(x.subject.Outputs))
		trial.Row = func(all []value.Value) error {
			for i, output := range x.subject.Outputs {
				row[i] = all[output.Column]
			}
			o.addRow(t, row)
			return nil
		}
	}
	result, err := trial.Run(ctx, s, p)
	o.result, o.refusal, o.dropped = *result, trial.Refusal, trial.Dropped
	o.loaded, o.rejected = result.Loaded, result.Rejected
	for _, file := range result.Files {
		o.notText = o.notText || file.NotText != nil
	}
	for _, seen := range result.Hazards {
		if !seen.Hazard.Rejects() || p.Settings.Exact {
			warning := wording.Hazard(p, result.Files[seen.File].File, seen)
			cause := Cause{Code: "hazard", Text: warning.Error(), Rows: seen.Rows, Advice: warning.Hint}
			for _, file := range result.Files {
				if file.Hazards.Has(seen.Hazard) {
					cause.Files = append(cause.Files, file.File.Name)
				}
			}
			o.hazards = append(o.hazards, hazard{seen.Hazard, cause})
		}
	}
	return err
}

func (o *outcome) addRow(t *truth, row []value.Value) {
	hash := t.hash(row)
	o.rows.add(hash)
	if t.rows.exact != nil && len(o.odd) < oddKept && t.rows.exact[hash] == 0 {
		o.odd = append(o.odd, cloneRow(row))
	}
}

func (o *outcome) addReject(p *plan.Load, file *files.File, reject *fault.Reject) {
	first := &reject.Faults[0]
	o.notText = o.notText || first.Detail == fault.NotText
	i := slices.IndexFunc(o.faults, func(r *rejects) bool {
		return r.kind == first.Kind && r.detail == first.Detail && r.column == first.Column
	})
	if i < 0 {
		cause := Cause{Code: first.Kind.String(), Text: wording.Describe(p, reject.Clone(), &reject.Clone().Faults[0])}
		i, o.faults = len(o.faults), append(o.faults, &rejects{first.Kind, first.Detail, first.Column, cause})
	}
	cause := &o.faults[i].cause
	cause.Rows++
	if last := len(cause.Files) - 1; last < 0 || cause.Files[last] != file.Name {
		cause.Files = append(cause.Files, file.Name)
	}
	if len(cause.Samples) < digest.SamplesKept {
		cause.Samples = append(cause.Samples, digest.SampleOf(file.Name, reject, first))
	}
}

// tryQuery runs a script up to its query, and takes that one's rows as their table would.
func (x *examination) tryQuery(
	ctx context.Context, s *session.Session, script *remedy.Script, t *truth, o *outcome,
) (err error) {
	attempt := load.BeginAttempt(s)
	defer func() { err = errors.Join(err, attempt.Forget()) }()
	s = attempt.Session
	if script.Setup != "" {
		if err := x.executeAll(ctx, s, remedy.Harmless(s.Dialect(), script.Reader)); err != nil {
			return err
		}
	}
	result, err := x.execute(ctx, s, remedy.Harmless(s.Dialect(), script.Query))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, result.Rows.Close()) }()
	casters := make([]*convert.Caster, len(script.Selected))
	for i, wanted := range script.Selected {
		to := t.reading.Spellings[wanted].Type
		if casters[i], err = convert.Cast(result.Columns[i].Type, to, convert.Assign, s.Scope.Settings); err != nil {
			return err
		}
	}
	values, row := make([]value.Value, len(t.reading.Spellings)), make([]value.Value, len(x.subject.Outputs))
	for o.loaded = 0; !t.isCut || o.loaded < t.count; o.loaded++ {
		selected, err := result.Rows.Next()
		for i := 0; err == nil && i < len(casters); i++ {
			values[script.Selected[i]], err = casters[i].Apply(selected[i])
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err = cmp.Or(err, x.subject.Expect(values, row)); err != nil {
			return err
		}
		o.addRow(t, row)
	}
	o.rejected = max(o.rejected, t.census.Bad)
	if script.Strict {
		o.refusal = errBadData.New()
	}
	return nil
}

var errBadData = &diag.Kind{Text: "it stops at a bad value"}

func (o *outcome) isExact() bool { return o.err == nil && o.wrong == 0 && o.missing == 0 }

func (o *outcome) fails() bool { return o.refusal != nil || o.dropped > 0 }

func (o *outcome) saw(hazards ...fault.Hazard) bool {
	return slices.ContainsFunc(o.hazards, func(h hazard) bool { return slices.Contains(hazards, h.Hazard) })
}
