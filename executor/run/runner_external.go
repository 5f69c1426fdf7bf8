package run

import (
	"context"
	"slices"

	"copyinto/executor/doctor"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/scope"
	"copyinto/planner/tsql"
)

// The doctor examines a T-SQL external table by way of the CREATE of its file format, which is what a fix changes.

// externalTablesIn lists the T-SQL external tables that a statement reads, by name or through views.
func externalTablesIn(sc *scope.Scope, stmt grammar.Statement) []*catalog.Object {
	switch stmt := stmt.(type) {
	case *grammar.Insert:
		if stmt.Query == nil {
			return nil
		}
	case *grammar.Query, *grammar.CreateTable, *grammar.CreateExternalTable, *grammar.Merge, *grammar.Update:
	default:
		return nil
	}
	if !sc.Catalog.Has(catalog.ExternalTable) {
		return nil
	}
	isOther := func(o *catalog.Object) bool { return !o.IsPolyBase() }
	return slices.DeleteFunc(appendObjectsRead(nil, sc, stmt), isOther)
}

// appendObjectsRead adds views and external tables, each once.
func appendObjectsRead(found []*catalog.Object, sc *scope.Scope, stmt grammar.Statement) []*catalog.Object {
	grammar.Walk(stmt, func(n grammar.Node) bool {
		ref, isTable := n.(*grammar.TableRef)
		if !isTable {
			return true
		}
		name, isNamed := ref.Source.(*grammar.Name)
		if !isNamed {
			return true
		}
		_, o := sc.FindRelation(sc.Parts(name)...) // the statement itself reports a wrong name
		if o == nil || slices.Contains(found, o) {
			return true
		}
		found = append(found, o)
		definition, _ := grammar.Parse(o.Dialect, &diag.Source{Text: o.SQL}) // only a view has one
		for _, q := range definition {
			found = appendObjectsRead(found, scopeOf(sc, o), q)
		}
		return true
	})
	return found
}

// scopeOf is where an object's definition finds what it names.
func scopeOf(sc *scope.Scope, o *catalog.Object) *scope.Scope {
	inside := *sc
	inside.Database, inside.ModuleSchema = o.NameIn(sc.Settings.Dialect).Database, o.Name.Schema
	return &inside
}

// externalRead is the reading of an external table by the statement at a site.
type externalRead struct {
	table, format *catalog.Object
	reader        session.Site
}

// noteRead makes an external table the last load.
func (r *Runner) noteRead(table *catalog.Object, stmt grammar.Statement) error {
	sc := r.s.Scope
	_, format, err := tsql.TableDetails(table).Uses(scopeOf(sc, table))
	if err != nil {
		return err
	}
	site, isDefined := r.defined.externalFormats[format.Name]
	if !isDefined {
		text := tsql.FormatDefinition(sc, format)
		site.Source = &diag.Source{Name: "file format " + format.Name.Object, Text: text}
		site.Span = diag.Span{End: len(text)}
	}
	read := &externalRead{table, format, session.Site{Source: sc.Source, Span: stmt.Span()}}
	r.last = &lastLoad{site: site, dialect: r.s.Dialect(), external: read}
	return nil
}

func formatOf(s *session.Session, stmt grammar.Statement) (format tsql.External, err error) {
	findings := format.Configure(s.Scope, tsql.ExternalFormat, stmt.(*grammar.CreateObject).Options, true)
	if len(findings) > 0 {
		return format, findings[0]
	}
	return format, nil
}

// plan plans the table with the file format that a statement creates.
func (x *externalRead) plan(ctx context.Context, s *session.Session, stmt grammar.Statement) (*plan.Load, error) {
	format, err := formatOf(s, stmt)
	if err != nil {
		return nil, err
	}
	return planExternal(ctx, s, x.table, &format)
}

func planExternal(
	ctx context.Context, s *session.Session, table *catalog.Object, format *tsql.External,
) (*plan.Load, error) {
	relation, err := tsqlPlanner(ctx, s, scopeOf(s.Scope, table)).ExternalTable(table, format)
	if err != nil {
		return nil, err
	}
	return relation.Load, nil
}

// redefine gives the table's file format the options of a statement that creates one.
func (x *externalRead) redefine(
	_ context.Context, s *session.Session, stmt grammar.Statement,
) (*session.Result, error) {
	format, err := formatOf(s, stmt)
	if err != nil {
		return nil, err
	}
	return nil, s.DB.Atomic(func() error { return putExternal(s, *x.format, format) })
}

// runOverExternal runs a statement that reads external tables. If it fails for their rows, the error gets the
// doctor's hint.
func (r *Runner) runOverExternal(
	ctx context.Context, stmt grammar.Statement, tables []*catalog.Object,
) (*session.Result, error) {
	if err := r.noteRead(tables[0], stmt); err != nil {
		return nil, err
	}
	execute := func(ctx context.Context, _ *session.Session) (*session.Result, error) { return r.execute(ctx, stmt) }
	if r.Diagnosed != nil {
		return r.rehearseOverExternal(ctx, stmt, tables, execute)
	}
	rejected := r.s.Tally.Rejected
	result, err := r.journal.Run(ctx, stmt, execute)
	if err == nil || r.s.Tally.Rejected == rejected || ctx.Err() != nil {
		return result, err
	}
	failure := diag.From(err)
	for _, table := range tables {
		if r.noteRead(table, stmt) != nil {
			continue
		}
		if hint := r.doctorIn(r.s).Hint(ctx, r.last.site.Text()); hint != "" {
			return result, failure.WithHint(hint + " in the file format " + r.last.external.format.Name.Object)
		}
	}
	return result, err
}

// rehearseOverExternal diagnoses each table that is read for the first time, mends its format, and runs the statement.
func (r *Runner) rehearseOverExternal(
	ctx context.Context, stmt grammar.Statement, tables []*catalog.Object, execute session.Action,
) (*session.Result, error) {
	var reports []*doctor.Report
	for _, table := range tables {
		if slices.ContainsFunc(r.defined.examined, func(x *externalRead) bool { return x.table.ID == table.ID }) {
			continue
		}
		report, err := r.mendExternal(ctx, table, stmt)
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	result, err := r.journal.Run(ctx, stmt, execute)
	if reports == nil {
		return result, err
	}
	if err == nil {
		err = keepFirstRows(result)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		blamed := max(0, slices.IndexFunc(reports, func(report *doctor.Report) bool { return report.RejectsAfter > 0 }))
		reports[blamed].AddFailure(err)
		result = nil // it is reported, and the loads after it deserve their turn
	}
	for _, report := range reports {
		r.Diagnosed(report)
	}
	return result, nil
}

func (r *Runner) mendExternal(
	ctx context.Context, table *catalog.Object, stmt grammar.Statement,
) (*doctor.Report, error) {
	if err := r.noteRead(table, stmt); err != nil {
		return nil, err
	}
	report, err := r.Why(ctx, r.s.Out)
	if err != nil {
		return nil, err
	}
	read := r.last.external
	hasFormat := func(x *externalRead) bool { return x.format.ID == read.format.ID }
	isShared := slices.ContainsFunc(r.defined.examined, hasFormat)
	r.defined.examined = append(r.defined.examined, read)
	switch {
	case report.FixedSQL == "", r.Mode.AsWritten:
	case isShared:
		report.Proven, report.Edits = false, nil
		report.Unproven = "a table that was read before has this file format too, so give this table one of its own"
	default:
		// Later tables start from the mended format, and not from its text in the script.
		delete(r.defined.externalFormats, read.format.Name)
		_, err = r.doctorIn(r.s).Apply(ctx, report, r.last.site.Text())
	}
	return report, err
}
