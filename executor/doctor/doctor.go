// Package doctor says what is wrong with a load, and proves a fix.
//
// It first works out what the files mean, whatever the statement says (package reading). It then searches the
// statements that could load them (package remedy) for the plainest whose rows are exactly those, value for value.
// The causes in a report only name what that search found.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

// Doctor examines loads in a session, and leaves it as it was.
type Doctor struct {
	Session *session.Session
	// Plan plans a load statement whose source is that of the given session's scope.
	Plan func(context.Context, *session.Session, grammar.Statement) (*plan.Load, error)
	// Run runs a statement whose source is that of the given session's scope.
	Run func(context.Context, *session.Session, grammar.Statement) (*session.Result, error)
	// Formats is what the script has done with named file formats so far. It may be nil.
	Formats *Formats
	// Staged are the loads so far whose fix has a staging table.
	Staged *Staged
	// Pipe, where the statement is a pipe's COPY, is what stands before that to create the pipe anew.
	Pipe string
	Mode
}

// Mode is how a rehearsal treats the fixes that it finds.
type Mode struct {
	// AsWritten runs each load as the script has it. Otherwise it runs as fixed, and later statements have its rows.
	AsWritten bool
	// ForEditing asks for fixes that can be written into the scripts with no effect beyond them.
	ForEditing bool
	// KeptFormats name the file formats that no fix may change.
	KeptFormats []string
	// Accounts gives each report an Account.
	Accounts bool
}

// examination is the work on one statement.
type examination struct {
	*Doctor
	// quiet is a fork of the session that shows nothing but progress.
	quiet *session.Session
	// written is the statement as the user has it, and subject the same after the openings and alterations.
	written     string
	subject     *remedy.Subject
	openings    []remedy.Opening
	alterations []alteration
	listed      []*files.File
	groups      []*group
	// before is what the statement as written does to all its files; nil until that is known.
	before *outcome
	// hintOnly limits the work to the start of the input, and to what needs no write.
	hintOnly      bool
	stagingSuffix string
}

func (d *Doctor) begin(text string) *examination {
	text = strings.TrimRight(text, "; \t\r\n")
	return &examination{Doctor: d, written: text, quiet: d.Session.ShownTo(&listener{shown: d.Session.Out})}
}

// Examine diagnoses the load statement at a site.
func (d *Doctor) Examine(ctx context.Context, site session.Site) (*Report, error) {
	x := d.begin(site.Text())
	x.stagingSuffix = d.stagingSuffix(site)
	r, err := x.examine(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	r.Place, r.Statement = site.Place(), grammar.Mask(d.Session.Dialect(), site.Text())
	for i := range r.Causes {
		if len(r.Causes[i].Files) == len(x.listed) {
			r.Causes[i].Files = nil
		}
	}
	if r.IsStaged {
		d.Staged.note(site, x.stagingSuffix)
	}
	r.Site, r.runsAsWritten = site, d.AsWritten
	r.Edits, r.Unfit = x.edits(site, r)
	if x.subject != nil {
		name, _ := x.subject.NamedFormat()
		r.Format = name.Object
	}
	if d.Accounts {
		r.Account = x.account(ctx)
	}
	if !d.AsWritten {
		d.Formats.noteUse(x.subject)
	}
	return r, ctx.Err()
}

// List lists the files of a load statement.
func (d *Doctor) List(ctx context.Context, text string) (*files.Listing, error) {
	s := d.Session.ShownTo(session.Silence{})
	p, err := d.planOf(ctx, s, text)
	if err != nil {
		return nil, err
	}
	return s.Files.List(ctx, p.Input)
}

// planOf plans a statement in a fork of the session.
func (d *Doctor) planOf(ctx context.Context, s *session.Session, text string) (*plan.Load, error) {
	stmt, err := d.parse(s, text)
	if err != nil {
		return nil, err
	}
	return d.Plan(ctx, s, stmt)
}

// Hint gives one line on what is wrong at the start of the input, or "". It names only a fix that is proven there.
func (d *Doctor) Hint(ctx context.Context, text string) string {
	x := d.begin(text)
	x.hintOnly = true
	r, err := x.examine(ctx)
	if err != nil || ctx.Err() != nil {
		return ""
	}
	return r.hint()
}

func (x *examination) examine(ctx context.Context) (*Report, error) {
	r := &Report{}
	if failure := x.open(ctx); failure != nil {
		r.Broken, r.Causes = true, []Cause{causeOf(failure)}
		return r, nil
	}
	if !x.formGroups(ctx) {
		x.describeUnread(ctx, r)
		return r, nil
	}
	if x.isPlainlySound(ctx, r) {
		return r, nil
	}
	if !x.surveyAll(ctx) {
		x.describeUnread(ctx, r)
		return r, nil
	}
	x.measureWritten(ctx, r)
	x.findAlterations()
	x.subject.Want.MayAlter = false
	if x.alterations == nil {
		return r, x.mend(ctx, r)
	}
	return r, x.quiet.DB.Rehearse(func() error {
		if err := x.alter(ctx); err != nil {
			x.alterations = nil // the values that do not fit are then bad data
		}
		x.subject.Want.MayAlter = false
		for _, g := range x.groups {
			if err := x.read(ctx, g); err != nil {
				return err
			}
		}
		return x.mend(ctx, r)
	})
}

var errNoFiles = &diag.Kind{Text: "no file is at the statement's location"}

// open plans the statement and lists its files. Where that fails, it takes the first change that lets it.
func (x *examination) open(ctx context.Context) error {
	failure := x.adopt(ctx, x.written)
	if stmt, err := x.parse(x.quiet, x.written); failure != nil && err == nil {
		refusal := ""
		if !errNoFiles.Is(failure) {
			refusal = diag.From(failure).Error()
		}
		openings := remedy.Openings(x.Session.Dialect(), x.written, stmt, refusal)
		if !slices.ContainsFunc(openings, func(o remedy.Opening) bool { return x.take(ctx, o) }) {
			return failure
		}
	} else if failure != nil {
		return failure
	}
	if o, applies := x.subject.InOrderOfAliases(); applies {
		x.take(ctx, o)
	}
	return nil
}

// take makes a change to the statement, unless that leaves it with no plan or no file.
func (x *examination) take(ctx context.Context, o remedy.Opening) bool {
	if x.adopt(ctx, o.Text) != nil {
		return false
	}
	x.openings = append(x.openings, o)
	return true
}

// adopt makes a statement the subject, if it has a plan and files.
func (x *examination) adopt(ctx context.Context, text string) error {
	s := x.quiet.Fork()
	stmt, err := x.parse(s, text)
	if err != nil {
		return err
	}
	p, err := x.Plan(ctx, s, stmt)
	if err != nil {
		return err
	}
	listing, err := s.Files.List(ctx, p.Input)
	if err != nil {
		return err
	}
	if len(listing.Files) == 0 && len(listing.Missing) > 0 {
		return files.NotFound.New(listing.Missing[0].URL).WithHint(listing.Hint)
	}
	if len(listing.Files) == 0 {
		return errNoFiles.New().WithHint(listing.Hint)
	}
	x.subject, x.listed = remedy.NewSubject(text, stmt, p, s.Scope), listing.Files
	x.subject.InPipe, x.subject.StagingSuffix = x.Pipe != "", x.stagingSuffix
	x.subject.IsKept = x.ForEditing
	x.subject.Want.MayAlter = x.subject.Want.MayAlter && !x.hintOnly
	return nil
}

// parse reads one statement, and makes it the source of a session's scope.
func (d *Doctor) parse(s *session.Session, text string) (grammar.Statement, error) {
	s.Scope.Source = &diag.Source{Name: "<fix>", Text: text}
	list, err := grammar.Parse(s.Dialect(), s.Scope.Source)
	if err != nil {
		return nil, err
	}
	return list[0], nil
}

// execute runs one statement in a fork of the session. The caller closes its rows.
func (d *Doctor) execute(ctx context.Context, s *session.Session, text string) (*session.Result, error) {
	stmt, err := d.parse(s, text)
	if err != nil {
		return nil, err
	}
	return d.Run(ctx, s, stmt)
}

// executeAll runs statements for their effects.
func (d *Doctor) executeAll(ctx context.Context, s *session.Session, texts ...string) error {
	for _, text := range texts {
		result, err := d.execute(ctx, s, text)
		if err == nil && result != nil && result.Rows != nil {
			err = result.Rows.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Apply runs a report's fixed SQL, or else its statement, and shows nothing. It adds to the report what only a real
// run can tell. A fix to the order of dates holds for the rest of the session, as the SET that makes it would,
// unless it is ForEditing.
func (d *Doctor) Apply(ctx context.Context, r *Report, written string) (result *session.Result, err error) {
	scripts := r.scripts
	if d.AsWritten {
		scripts = nil
	}
	if d.ForEditing {
		settings := &d.Session.Scope.Settings
		defer func(order string) { settings.DateOrder = order }(settings.DateOrder)
	}
	if scripts == nil || d.Pipe != "" { // a pipe that is made anew has yet to load
		scripts = append(slices.Clone(scripts), &remedy.Script{Statement: written})
	}
	var loaded int64
	for i, script := range scripts {
		d.Session.Scope.Settings.DateOrder = cmp.Or(script.DateOrder, d.Session.Scope.Settings.DateOrder)
		if result, err = d.apply(ctx, r, script); err != nil {
			r.AddFailure(err)
			return nil, err
		}
		if result == nil {
			continue
		}
		loaded += result.Affected
		if result.Rows != nil && i < len(scripts)-1 {
			err = errors.Join(err, result.Rows.Close())
		}
	}
	r.confirm(loaded)
	return result, err
}

func (d *Doctor) apply(ctx context.Context, r *Report, script *remedy.Script) (*session.Result, error) {
	s := d.Session.ShownTo(session.Silence{})
	if err := d.executeAll(ctx, s, script.Before...); err != nil {
		return nil, err
	}
	stmt, err := d.parse(s, script.Statement)
	if err != nil {
		return nil, err
	}
	if table := script.KeepsIdentity; table != nil {
		parameters := map[string]string{}
		maps.Copy(parameters, s.Scope.Parameters)
		parameters["IDENTITY_INSERT"], s.Scope.Parameters = strconv.FormatInt(table.ID, 10), parameters
	}
	if script.Query == "" && d.Pipe == "" {
		r.Causes = append(r.Causes, d.violations(ctx, s, stmt)...)
	}
	result, err := d.Run(ctx, s, stmt)
	if err == nil && script.BadRows != "" {
		err = d.executeAll(ctx, s.Fork(), script.BadRows)
	}
	return result, cmp.Or(err, d.executeAll(ctx, s.Fork(), script.After...))
}
