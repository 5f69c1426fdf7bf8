// Package autoload loads files into a table with no SQL. It works out what it is not told,
// says what it found, and builds the same plan as a statement does.
package autoload

import (
	"cmp"
	"context"
	"slices"
	"time"

	"copyinto/executor/files"
	"copyinto/executor/format/sniff"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// Request is what the user asked for. A zero value leaves a choice to the file.
type Request struct {
	// File is a path, a glob, a URL or "-".
	File, Table string

	Delimiter, Encoding string
	Quote               *string
	Header              *bool
	FirstRow            int
	// SkipLast is nil when the user has not said whether the file has a footer.
	SkipLast *int
	// DateFormat is an order such as "dmy", a model such as DD/MM/YYYY, or SerialDates. Decimal is "." or ",".
	DateFormat, Decimal string
	Nulls               []string

	// Partial keeps the rows before the one that stops the load, and commits every BatchSize rows.
	Partial                 bool
	BatchSize, MaxErrors    int64
	KeepNulls, FireTriggers bool
	Timeout                 time.Duration
	DryRun                  bool
}

// SerialDates is the date format of a spreadsheet's day numbers.
const SerialDates = "serial"

// job is a request, and what has been worked out about it.
type job struct {
	*Request
	s     *session.Session
	input plan.Input
	files []*files.File
	// table has no columns yet while creating is set.
	table    *catalog.Table
	creating bool

	format plan.Format
	// layout is nil unless the files are delimited.
	layout              *sniff.Layout
	charset, lineEnding string
	// sampledAll is set when no value lies beyond the fields' evidence.
	sampledAll bool
	positional bool
	// otherHeader is the first file whose header is not that of the file that gave the layout; nil when all agree.
	otherHeader *files.File
	fields      []*field
	// feeds holds the field, or nil, of each of the table's columns.
	feeds []*field
	// omitted are the fields that were reported as having no column.
	omitted []plan.Field
}

var errNoFiles = &diag.Kind{Text: "no file matches {1}"}

// newJob finds the files, and waits for all of a stream.
func newJob(ctx context.Context, s *session.Session, request *Request) (*job, error) {
	location := plan.Location{URL: plan.ParseURL(request.File), Match: plan.MatchGlob}
	j := &job{Request: request, s: s, input: plan.Input{Locations: []plan.Location{location}}}
	listing, err := s.Files.List(ctx, j.input)
	if err != nil {
		return nil, err
	}
	j.files = listing.Files
	if len(j.files) == 0 {
		return nil, errNoFiles.New(location.String()).WithHint(listing.Hint)
	}
	return j, nil
}

// prepare finds the table, and works out what the start of the files shows.
func (j *job) prepare(ctx context.Context) error {
	s := j.s
	name, err := s.Scope.ParseName(catalog.TableKind, j.Table)
	if err != nil {
		return err
	}
	j.table = s.Scope.FindTable(name)
	if j.table == nil {
		if err := ddl.CheckOtherKinds(s.Scope, catalog.TableKind, name); err != nil {
			return err
		}
		j.table, j.creating = &catalog.Table{Name: name, Dialect: s.Scope.Settings.Dialect, Created: s.Clock()}, true
	}
	if err := j.inspect(ctx); err != nil {
		return err
	}
	return j.chooseReadings()
}

func (r *Request) footerRows() int {
	if r.SkipLast == nil {
		return 0
	}
	return *r.SkipLast
}

// plan is the load under the present readings.
func (j *job) plan() *plan.Load {
	p := &plan.Load{
		Statement: plan.LoadCommand, Dialect: j.s.Scope.Settings.Dialect,
		Settings: j.s.Scope.Settings, Rules: plainRules,
		Input: j.input, Format: j.format, Target: j.table, DryRun: j.DryRun,
		Hazards: fault.HazardsOf(fault.DigitsLost, fault.UnreadValue, fault.NotAnObject), Omitted: j.omitted,
		Policy: plan.Policy{MaxRejects: j.MaxErrors, KeepPartial: j.Partial, FireTriggers: j.FireTriggers},
	}
	if j.Partial {
		p.Policy.BatchSize = j.BatchSize
	} else if j.DryRun {
		p.Policy.MaxRejects = plan.Unlimited // so that one dry run shows every bad row
	}
	if j.creating {
		p.Target = j.table.Clone()
		for _, f := range j.fields {
			p.Target.Columns = append(p.Target.Columns, catalog.Column{Name: f.column, Type: j.typeOf(f)})
		}
	}
	for _, f := range j.fields {
		r := f.readings[0]
		r.rules.Lossless = f.declared == nil || j.creating && f.declared.Kind.IsNumber()
		p.Fields = append(p.Fields, plan.Field{
			Position: cmp.Or(f.position, 1), Name: f.name, Path: f.path(), IgnoreCase: true, IgnoreSpaces: true,
			Type: j.typeOf(f), Rules: &r.rules, DateOrder: r.order(), Model: r.model,
		})
	}
	for i, column := range p.Target.Columns {
		c := plan.Column{Name: column.Name, Type: column.Type, DefaultWhenNull: !j.KeepNulls}
		if j.feeds[i] != nil {
			c.Value = &expr.Slot{T: column.Type, Index: slices.Index(j.fields, j.feeds[i])}
		}
		p.Columns = append(p.Columns, c)
	}
	return p
}

func (j *job) typeOf(f *field) value.Type {
	if f.declared != nil {
		return *f.declared
	}
	return j.widen(f.readings[0].Type)
}
