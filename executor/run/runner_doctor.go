package run

import (
	"context"

	"copyinto/executor/doctor"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/tsql"
	"copyinto/planner/value/rows"
)

// definitions are where a script made the objects that the doctor's edits may change.
type definitions struct {
	formats doctor.Formats
	staged  doctor.Staged
	// copies has the site of each pipe's COPY, by the pipe's name.
	copies map[catalog.Name]session.Site
	// externalFormats has the sites of T-SQL's file formats, and examined the external tables that have had a report.
	externalFormats map[catalog.Name]session.Site
	examined        []*externalRead
}

// noteDefinition remembers the site of a file format or a pipe.
func (r *Runner) noteDefinition(stmt grammar.Statement) {
	sc := r.s.Scope
	switch stmt := stmt.(type) {
	case *grammar.CreateObject:
		if catalog.Kind(stmt.Kind) == tsql.ExternalFormat {
			r.noteExternalFormat(stmt)
		}
		name, err := sc.Qualify(catalog.FileFormat, sc.Parts(stmt.Name)...)
		// An edit under IF NOT EXISTS would not reach an account that has the format.
		if err == nil && catalog.Kind(stmt.Kind) == catalog.FileFormat && stmt.Clone == nil && !stmt.IfNotExists {
			r.defined.formats.Define(name, session.Site{Source: sc.Source, Span: stmt.Span()})
		}
	case *grammar.CreatePipe:
		if r.defined.copies == nil {
			r.defined.copies = map[catalog.Name]session.Site{}
		}
		if name, err := sc.Qualify(catalog.Pipe, sc.Parts(stmt.Name)...); err == nil {
			r.defined.copies[name] = session.Site{Source: sc.Source, Span: stmt.Copy.Span()}
		}
	}
}

// noteExternalFormat is for a statement that has yet to run, and that will fail if the name is taken.
func (r *Runner) noteExternalFormat(stmt *grammar.CreateObject) {
	sc := r.s.Scope
	name, err := sc.Qualify(tsql.ExternalFormat, stmt.Name.String())
	if err != nil || sc.FindObject(tsql.ExternalFormat, name) != nil {
		return
	}
	if r.defined.externalFormats == nil {
		r.defined.externalFormats = map[catalog.Name]session.Site{}
	}
	r.defined.externalFormats[name] = session.Site{Source: sc.Source, Span: stmt.Span()}
}

// refreshOfPipe is an ALTER PIPE ... REFRESH.
type refreshOfPipe struct {
	pipe *catalog.Object
	// source holds the options.
	source  *diag.Source
	options []*grammar.Option
}

// noteRefresh makes the COPY of a pipe that is about to load the last load, and reports whether it has.
func (r *Runner) noteRefresh(stmt grammar.Statement) bool {
	alter, ok := stmt.(*grammar.AlterObject)
	if !ok || alter.Action != "REFRESH" || catalog.Kind(alter.Kind) != catalog.Pipe {
		return false
	}
	pipe, err := ddl.FindObject(r.s.Scope, catalog.Pipe, alter.Name)
	if err != nil {
		return false
	}
	site, isDefined := r.defined.copies[pipe.Name]
	if !isDefined || site.Text() != pipe.SQL {
		site.Source = &diag.Source{Name: "pipe " + pipe.Name.String(), Text: pipe.SQL}
		site.Span = diag.Span{End: len(pipe.SQL)}
	}
	refresh := &refreshOfPipe{pipe, r.s.Scope.Source, alter.Options}
	r.last = &lastLoad{site: site, dialect: r.s.Dialect(), refresh: refresh}
	return true
}

// plan plans the pipe with another COPY, which is the source of the session's scope.
func (f *refreshOfPipe) plan(_ context.Context, s *session.Session, _ grammar.Statement) (*plan.Load, error) {
	changed, refreshing := *f.pipe, s.Fork()
	changed.SQL, refreshing.Scope.Source = s.Scope.Source.Text, f.source
	c, err := snowflakePlanner(refreshing).Refresh(&changed, f.options)
	if err != nil {
		return nil, err
	}
	return c.Load, nil
}

// creation is what stands before a COPY to make the pipe anew.
func (f *refreshOfPipe) creation(s *session.Session) string {
	text := "CREATE OR REPLACE PIPE " + s.Scope.Spell(f.pipe.Name)
	settings, _ := snowflakePlanner(s).DescribePipe(f.pipe) // its COPY cannot be planned either, if this fails
	if settings.AutoIngest {
		text += " AUTO_INGEST = TRUE"
	}
	for _, option := range [][2]string{
		{"AWS_SNS_TOPIC", settings.Topic}, {"INTEGRATION", settings.Integration},
		{"ERROR_INTEGRATION", settings.ErrorIntegration}, {"COMMENT", f.pipe.Comment},
	} {
		if option[1] != "" {
			text += " " + option[0] + " = " + grammar.Quote(s.Dialect(), option[1])
		}
	}
	return text + " AS "
}

// doctorIn gives the doctor of the last load.
func (r *Runner) doctorIn(s *session.Session) *doctor.Doctor {
	d := &doctor.Doctor{
		Session: s, Plan: planForFiles, Run: executeIn, Mode: r.Mode,
		Formats: &r.defined.formats, Staged: &r.defined.staged,
	}
	if refresh := r.last.refresh; refresh != nil {
		d.Plan, d.Pipe = refresh.plan, refresh.creation(s)
	}
	if read := r.last.external; read != nil {
		d.Plan, d.Run = read.plan, read.redefine
	}
	return d
}

// rehearseLoad diagnoses the last load, then runs it as fixed, so that the rest of the script has its rows to work on.
func (r *Runner) rehearseLoad(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	report, err := r.Why(ctx, r.s.Out)
	if err != nil {
		return nil, err
	}
	if report.IsSureToLoad && r.isLastOfSource(stmt) {
		r.Diagnosed(report)
		r.putOff.stmt = stmt
		return nil, nil
	}
	written := session.Site{Source: r.s.Scope.Source, Span: stmt.Span()}.Text()
	result, err := r.journal.Run(ctx, stmt, func(ctx context.Context, _ *session.Session) (*session.Result, error) {
		return r.doctorIn(r.s).Apply(ctx, report, written)
	})
	if err == nil {
		err = keepFirstRows(result)
		if err != nil {
			report.AddFailure(err)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.Diagnosed(report)
	r.last.isMended = report.FixedSQL != "" && !r.Mode.AsWritten
	if err != nil {
		return nil, nil // it has been reported, and the loads after it deserve their turn
	}
	return result, nil
}

// rehearsedRows is as much of a load's own result as a rehearsal keeps for the script.
const rehearsedRows = 10_000

// keepFirstRows reads a result, which may be nil, so that a failure in its rows comes now.
func keepFirstRows(result *session.Result) error {
	if result == nil || result.Rows == nil {
		return nil
	}
	kept, err := rows.Collect(rows.First(result.Rows, rehearsedRows))
	result.Rows = rows.Slice(kept)
	return err
}

// Why diagnoses the last load, of which there must be one, and changes nothing.
func (r *Runner) Why(ctx context.Context, out session.Receiver) (*doctor.Report, error) {
	s := r.s.ShownTo(out)
	s.Scope.SetDialect(r.last.dialect)
	report, err := r.doctorIn(s).Examine(ctx, r.last.site)
	if read := r.last.external; err == nil && read != nil {
		report.Place, report.Statement = read.reader.Place(), "EXTERNAL TABLE "+read.table.Name.InDatabase()
		report.Site, report.Format, report.Table = read.reader, read.format.Name.Object, read.table.Name.String()
		for i := range report.Edits {
			report.Edits[i].Format = read.format.Name.Object
		}
	}
	return report, err
}

// putOff is a rehearsed load that is run only if more SQL comes. Writing a large file's rows takes longer than
// diagnosing it, and nothing needs those of a script's last statement.
type putOff struct {
	// source is the one that the session was given last, and stmt its last statement or nil.
	source *diag.Source
	stmt   grammar.Statement
}

func (r *Runner) isLastOfSource(stmt grammar.Statement) bool {
	if r.s.Scope.Source != r.putOff.source {
		return false
	}
	list, err := grammar.Parse(r.s.Dialect(), r.putOff.source)
	return err == nil && list[len(list)-1].Span() == stmt.Span()
}

// BeginSource is told of each source that the session is given, before that runs.
func (r *Runner) BeginSource(ctx context.Context, source *diag.Source) error {
	waiting := r.putOff
	r.putOff = putOff{source: source}
	if waiting.stmt == nil {
		return nil
	}
	r.s.Scope.Source = waiting.source
	runSilently := func(ctx context.Context, s *session.Session) (*session.Result, error) {
		return executeIn(ctx, s.ShownTo(session.Silence{}), waiting.stmt)
	}
	result, err := r.journal.Run(ctx, waiting.stmt, runSilently)
	if err == nil && result != nil && result.Rows != nil {
		_, err = rows.Collect(result.Rows)
	}
	return err
}

func readsRejectedRows(stmt grammar.Statement) bool {
	return grammar.Has(stmt, func(call *grammar.Call) bool { return call.Name == "REJECTED_ROWS" })
}

// overMendedRejects passes over a statement that was written for a load's rejects, if the fix has left other columns.
func (r *Runner) overMendedRejects(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	result, err := r.execute(ctx, stmt)
	if query.IsNoColumn(err) {
		return nil, nil
	}
	return result, err
}
