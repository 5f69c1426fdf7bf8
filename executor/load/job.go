package load

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/format"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load/pipeline"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

var (
	warnNoFiles = &diag.Kind{Text: "no file matches {1}"}
	warnIgnored = &diag.Kind{Text: "{1} stored as NULL or cut short, as IGNORE asks; see copyinto.ignored"}
)

// anyNumber asks the pipeline for as many rows as it has ready.
const anyNumber = math.MaxInt32

// job is one run of a plan: what every way of running one shares.
type job struct {
	ctx     context.Context
	session *session.Session
	plan    *plan.Load
	result  *Result
	// quiet leaves no trace in the session.
	quiet bool

	files    []*files.File
	run      *pipeline.Run
	progress progress
	// passingOver is set when the rest of the file that is being read is not wanted.
	passingOver bool

	// recording is nil until the load has an entry in the ledger, which holds the first recorded of the result's files
	// for good.
	recording  *ledger.Recording
	recorded   int
	errorFiles *errorFileWriter
	// tolerated counts the rejects that the load went on from; dropped, those of them that lie among rows it kept.
	tolerated, dropped int64
	// reasons describe the first of them, for a server that sums them up.
	reasons   []string
	unsampled *unsampled
	// redirected counts the rows that went to the error output.
	redirected int64
	// unkept is why an ignored fault could not be added to the ledger.
	unkept error
	// parsedBefore counts the rows of the files before the one that is being read.
	parsedBefore int64
}

func newJob(ctx context.Context, s *session.Session, p *plan.Load) *job {
	return &job{ctx: ctx, session: s, plan: p, result: &Result{}}
}

// outcome is that of the file being read.
func (j *job) outcome() *Outcome { return &j.result.Files[len(j.result.Files)-1] }

func (j *job) list() (err error) {
	s, p := j.session, j.plan
	if p.Input.Registered != nil {
		return j.listRegistered()
	}
	listing, err := s.Files.List(j.ctx, p.Input)
	if err != nil {
		return err
	}
	j.result.Listing, j.files = listing, listing.Files
	listsNames := len(p.Input.Files) > 0
	if len(listing.Missing) > 0 && (!listsNames || !p.Policy.SkipFile && p.Policy.MaxRejects == 0) {
		err := wording.Missing(p, listing.Missing[0])
		if listing.Hint != "" {
			err.Hint = listing.Hint
		}
		return err
	}
	if j.quiet || len(listing.Files) > 0 && len(listing.Missing) == 0 {
		return nil
	}
	// A statement that remembers its files says itself why it had none.
	s.Tally.NoFiles++
	if !p.Stage.Remember && !listsNames {
		s.Out.Warn(warnNoFiles.New(describeInput(p.Input)).WithHint(listing.Hint), false)
	}
	return nil
}

func describeInput(input plan.Input) string {
	names := make([]string, len(input.Locations))
	for i, l := range input.Locations {
		names[i] = "'" + l.String() + "'"
	}
	if input.Pattern != "" {
		return strings.Join(names, " or ") + " with PATTERN '" + input.Pattern + "'"
	}
	return strings.Join(names, " or ")
}

// selectFiles chooses once.
func (j *job) selectFiles() (err error) {
	if j.result.Selection != nil {
		return nil
	}
	if j.result.Selection, err = SelectFiles(j.ctx, j.session, j.plan, j.files); err == nil {
		j.files = j.result.Selection.Files
	}
	return err
}

// start starts the pipeline; stop must follow.
func (j *job) start(table pipeline.Table, newRows func() pipeline.Rows) error {
	format, err := format.Compile(j.plan)
	if err != nil {
		return err
	}
	s := j.session
	j.result.Files = slices.Grow(j.result.Files, len(j.files))
	j.run, err = pipeline.Start(j.ctx, pipeline.Config{
		Plan: j.plan, Table: table, Files: j.files, Format: format, NewRows: newRows,
		Ignored: j.keepIgnored,
		Now:     s.Scope.Now, ChunkSize: s.Tuning.ChunkSize, Workers: s.Tuning.Workers,
	})
	if err != nil {
		return err
	}
	if !j.quiet && j.plan.Target != nil {
		j.progress = newProgress(s.Out, j.plan.Target.Name.Object, j.files)
	}
	return nil
}

func (j *job) stop() {
	j.result.Hazards, j.result.Ignored = j.run.Findings()
	for i := range j.result.Files {
		j.result.Files[i].Hazards = j.run.HazardsIn(i)
	}
	j.run.Close()
	j.progress.end()
}

// next gives the pipeline's next event, and keeps the accounts of files and blank records.
func (j *job) next(limit int) (pipeline.Event, error) {
	event, err := j.run.Next(limit)
	for j.passingOver && err == nil && event.Kind != pipeline.FileEnd {
		event, err = j.run.Next(anyNumber)
	}
	j.passingOver = false
	if j.unsampled != nil && errors.Is(err, io.EOF) {
		err = cmp.Or(j.checkShare(j.parsed(), true), err)
	}
	if err != nil {
		return event, err
	}
	switch event.Kind {
	case pipeline.FileStart:
		if len(j.result.Files) > 0 {
			j.parsedBefore = j.parsed()
		}
		info := event.Info
		outcome := Outcome{
			File: j.files[event.File], Header: info.Header, Overran: info.Overran, NotText: info.NotText,
			charset: info.Charset,
		}
		j.result.Files = append(j.result.Files, outcome)
		if info.NotText != nil && !j.quiet {
			j.session.Out.Warn(info.NotText, true)
		}
	case pipeline.FileEnd:
		j.outcome().settle()
		j.progress.pass(j.outcome().File)
	case pipeline.Blank:
		j.outcome().Parsed++
		j.outcome().Blank++
	default:
		j.progress.show(j.run.Progress())
	}
	return event, nil
}

// settle gives a file that was read as far as wanted its status.
func (o *Outcome) settle() {
	switch {
	case o.Rejected == 0:
		o.Status = ledger.Loaded
	case o.Loaded == 0:
		o.Status = ledger.Failed
	default:
		o.Status = ledger.PartiallyLoaded
	}
}

// blameFile marks the file that was being read when the load failed.
func (j *job) blameFile() {
	if len(j.result.Files) > 0 && j.outcome().Status == "" {
		j.outcome().Status = ledger.Failed
	}
}

// end closes the job's accounts, and returns its failure.
func (j *job) end(failure error) error {
	r, p := j.result, j.plan
	for i := range r.Files {
		o := &r.Files[i]
		r.Parsed, r.Loaded, r.Rejected = r.Parsed+o.Parsed, r.Loaded+o.Loaded, r.Rejected+o.Rejected
	}
	if p.Hazards.Has(fault.UncheckedConstraints) && p.Policy.SkipChecks && r.Loaded > 0 && hasChecks(p.Target) {
		r.Hazards = append(r.Hazards, fault.Sighting{Hazard: fault.UncheckedConstraints, Rows: r.Loaded})
	}
	if j.quiet {
		return failure
	}
	if j.recording != nil {
		j.recording.Origin = j.origin()
		j.session.Tally.Untold = append(j.session.Tally.Untold, r.ID)
		err := j.recording.End(j.session.Clock(), failure)
		if failure == nil {
			failure = err
		}
	}
	tally := &j.session.Tally
	tally.Rejected += r.Rejected
	if failure != nil {
		tally.FailedLoads++
	} else {
		j.noteEmpty()
	}
	if j.plan.Policy.Implicit && !j.plan.DryRun {
		tally.Dropped += j.dropped
	}
	j.warn(failure == nil)
	return failure
}

func (j *job) warn(succeeded bool) {
	r, p, out := j.result, j.plan, j.session.Out
	if j.reasons != nil && succeeded {
		out.Print(wording.Summary(p, j.tolerated, j.reasons))
	}
	for _, s := range r.Hazards {
		// What the statement may mean is no news about rows that were undone.
		if s.Hazard.Damages() || succeeded || r.Loaded > 0 {
			out.Warn(wording.Hazard(p, r.Files[s.File].File, s), s.Hazard.IsGrave())
		}
	}
	if r.Ignored > 0 && succeeded {
		out.Note(warnIgnored.New(session.Count(r.Ignored, "bad value")).Error())
	}
}
