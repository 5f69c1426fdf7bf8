package snowflake

import (
	"cmp"
	"regexp"
	"time"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
)

// Pipe is what the catalog keeps of a pipe besides its COPY.
type Pipe struct {
	Paused bool `json:",omitempty"`
	// Schema is where the COPY's unqualified names start. It is unset for the pipe's own, with which they are renamed
	// and cloned.
	Schema catalog.Name `json:",omitzero"`
}

type piping struct {
	Pipe
	comment string
}

const noNotifications = "nothing watches a bucket; ALTER PIPE ... REFRESH runs the COPY"

var pipeOptions = option.Table[piping]{Owner: "a pipe", Errors: copyErrors, Entries: []option.Entry[piping]{
	{Name: "AUTO_INGEST", Takes: option.Boolean, NoEffect: noNotifications},
	{Name: "AWS_SNS_TOPIC", Takes: option.Text, NoEffect: noNotifications},
	{Name: "INTEGRATION", Takes: option.Name, NoEffect: noNotifications},
	{Name: "ERROR_INTEGRATION", Takes: option.Name, NoEffect: "errors are in COPY_HISTORY and copyinto.rejects"},
	flag("PIPE_EXECUTION_PAUSED", "", "A paused pipe loads nothing", func(p *piping, on bool) { p.Paused = on }),
	{
		Name:  "COMMENT",
		Takes: option.Text,
		Doc:   "Shown by SHOW PIPES",
		Apply: func(p *piping, v option.Value) { p.comment = v.Text },
	},
}}

const pipeDefaults = "ON_ERROR = SKIP_FILE"

// CreatePipe checks a pipe's COPY, and keeps its text.
func (pl Planner) CreatePipe(stmt *grammar.CreatePipe) (*catalog.Object, error) {
	p := &planning{Planner: pl}
	return p.createPipe(stmt), p.err()
}

func (p *planning) createPipe(stmt *grammar.CreatePipe) *catalog.Object {
	for _, s := range p.settings(stmt.Copy.Options) {
		switch s.Name {
		case "ON_ERROR":
			if v, _ := onErrorShape.Read(s.Value); v.Text != "ABORT_STATEMENT" {
				continue
			}
			s.Name += " = ABORT_STATEMENT"
			fallthrough
		case "FILES", "SIZE_LIMIT", "PURGE", "FORCE", "RETURN_FAILED_ONLY", "VALIDATION_MODE", "CREDENTIALS":
			p.fail(errRefused.New("a pipe's COPY cannot have " + s.Name).At(s.Span))
		}
	}
	from := p.copy(stmt.Copy, pipeDefaults).From
	if from.Stage == "" && from.URL.Reveal() != from.Written {
		p.fail(errRefused.New("a pipe's COPY cannot have a signed URL").At(stmt.Copy.Span()).
			WithHint("create a stage with that URL, and copy from it"))
	}
	object := catalog.Object{Kind: catalog.Pipe, SQL: grammar.Text(p.Scope.Source, stmt.Copy)}
	var pipe Pipe
	name, _ := p.Scope.Qualify(catalog.Pipe, p.Scope.Parts(stmt.Name)...) // a bad name fails when it is stored
	if name.OfSchema() != p.Scope.Here() {
		pipe.Schema = p.Scope.Here()
	}
	return p.setPipe(object, pipe, stmt.Options)
}

// AlterPipe applies the options of ALTER PIPE ... SET to a copy of the pipe.
func (pl Planner) AlterPipe(old catalog.Object, options []*grammar.Option) (*catalog.Object, error) {
	p := &planning{Planner: pl}
	return p.setPipe(old, decode[Pipe](p, old.Details), options), p.err()
}

func (p *planning) setPipe(object catalog.Object, pipe Pipe, options []*grammar.Option) *catalog.Object {
	state := piping{pipe, object.Comment}
	apply(p, &pipeOptions, &state, p.settings(options))
	object.Comment, object.Details = state.comment, encode(p, state.Pipe)
	return &object
}

var refreshOptions = option.Table[plan.Load]{
	Owner:  "ALTER PIPE ... REFRESH",
	Errors: copyErrors,
	Entries: []option.Entry[plan.Load]{
		{Name: "PREFIX", Takes: option.Text, Doc: "Appended to the path in the pipe's COPY",
			Apply: func(l *plan.Load, v option.Value) { l.Input.Locations[0].Path += v.Text }},
		{Name: "MODIFIED_AFTER", Takes: option.Text, Doc: "An ISO 8601 time; older files are left out",
			Check: func(v option.Value) error {
				if _, err := time.Parse(time.RFC3339, v.Text); err != nil {
					return option.ErrBadValue
				}
				return nil
			},
			Apply: func(l *plan.Load, v option.Value) { l.Stage.ModifiedAfter, _ = time.Parse(time.RFC3339, v.Text) }},
	},
}

// Refresh plans a pipe's COPY. It returns nil when the pipe is paused.
func (pl Planner) Refresh(object *catalog.Object, options []*grammar.Option) (*Copy, error) {
	p := &planning{Planner: pl}
	pipe, settings := decode[Pipe](p, object.Details), p.settings(options)
	inPipe := *pl.Scope
	home := cmp.Or(pipe.Schema, object.Name)
	inPipe.Database, inPipe.Schema = home.Database, home.Schema
	inPipe.Source = &diag.Source{Name: "pipe " + object.Name.String(), Text: object.SQL}
	inPipe.Warn = func(*diag.Error) {} // CREATE PIPE gave them
	statements, err := grammar.Parse(dialect.Snowflake, inPipe.Source)
	if err != nil || pipe.Paused {
		return nil, err
	}
	stmt := statements[0].(*grammar.CopyInto)
	inner := &planning{Planner: Planner{&inPipe, pl.Credentials}}
	c := inner.copy(stmt, pipeDefaults)
	if err := inner.err(); err != nil {
		diag.From(err).Source = inPipe.Source
		return nil, err
	}
	_, tolerant := option.Find(inner.settings(stmt.Options), "ON_ERROR")
	c.Load.Stage.Pipe, c.Load.Policy.Implicit = object.Name.String(), !tolerant && stmt.Redirect == nil
	if pattern := c.Load.Input.Pattern; pattern != "" {
		// A pipe tests its pattern on what follows the COPY's path.
		c.Load.Input.Pattern = "(?:.*/)?" + regexp.QuoteMeta(c.From.Path) + "/?(?:" + pattern + ")"
	}
	apply(p, &refreshOptions, c.Load, settings)
	return c, p.err()
}
