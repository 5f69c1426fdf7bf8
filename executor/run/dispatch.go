package run

import (
	"context"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/query"
	"copyinto/planner/tsql"
)

// dispatch sends a statement to its code.
func (r *Runner) dispatch(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	s := r.s
	switch stmt := stmt.(type) {
	// Queries and writes.
	case *grammar.Query:
		if query.Into(stmt) != nil {
			return createAs(ctx, s, stmt, true)
		}
		return runQuery(ctx, s, stmt)
	case *grammar.Insert:
		return atomically(ctx, s, stmt, r.inserts.Plan, r.insert)
	case *grammar.MultiInsert:
		return atomically(ctx, s, stmt, dml.PlanMultiInsert, (*writer).multiInsert)
	case *grammar.Update, *grammar.Delete, *grammar.Merge:
		return atomically(ctx, s, stmt, dml.PlanChange, (*writer).change)
	case *grammar.Truncate:
		return truncate(ctx, s, stmt)
	case *grammar.RefreshTables:
		return refreshTables(ctx, s, stmt)
	case *grammar.Transaction:
		return transact(ctx, s, stmt)

	// Loads and files.
	case *grammar.BulkInsert, *grammar.FabricCopy:
		return bulkLoad(ctx, s, stmt)
	case *grammar.InsertBulk:
		return insertBulk(ctx, s, stmt)
	case *grammar.CopyInto:
		return copyInto(ctx, s, stmt)
	case *grammar.Unload:
		return unload(ctx, s, stmt)
	case *grammar.CopyFiles:
		return copyFiles(ctx, s, stmt)
	case *grammar.Put:
		return put(ctx, s, stmt)
	case *grammar.Get:
		return get(ctx, s, stmt)
	case *grammar.List:
		return listFiles(ctx, s, stmt)
	case *grammar.Remove:
		return remove(ctx, s, stmt)
	case *grammar.Explain:
		return r.explain(ctx, stmt)

	// Definitions.
	case *grammar.CreateTable:
		switch {
		case stmt.Query != nil:
			return createAs(ctx, s, stmt, true)
		case stmt.Template != nil:
			return createFromTemplate(ctx, s, stmt)
		}
		return createTable(ctx, s, stmt)
	case *grammar.CreateIndex:
		return createIndex(ctx, s, stmt)
	case *grammar.CreateView:
		return createView(ctx, s, stmt)
	case *grammar.CreateFunction:
		return createFunction(ctx, s, stmt)
	case *grammar.CreateTSQLFunction:
		return createRoutine(ctx, s, stmt)
	case *grammar.AlterFunction:
		return alterFunction(s, stmt)
	case *grammar.CreateSequence:
		return createSequence(ctx, s, stmt)
	case *grammar.CreateType:
		return createType(ctx, s, stmt)
	case *grammar.CreateSynonym:
		return createSynonym(ctx, s, stmt)
	case *grammar.CreateNamespace:
		return createNamespace(ctx, s, stmt)
	case *grammar.CreatePipe:
		return createPipe(ctx, s, stmt)
	case *grammar.CreateExternalTable:
		return createExternalTable(ctx, s, stmt)
	case *grammar.RegisterFiles:
		return registerFiles(ctx, s, stmt)
	case *grammar.CreateStream:
		return createStream(ctx, s, stmt)
	case *grammar.CreateObject:
		switch {
		case tsql.IsExternal(stmt.Kind):
			return createExternal(ctx, s, stmt)
		case isStaging(stmt.Kind):
			return create(ctx, s, stmt)
		}
	case *grammar.AlterTable:
		if stmt.Triggers == nil {
			return alterTable(ctx, s, stmt)
		}
	case *grammar.AlterIndex:
		return alterIndex(ctx, s, stmt)
	case *grammar.AlterObject:
		switch {
		case catalog.Kind(stmt.Kind) == catalog.DynamicTable:
			return alterDynamicTable(s, stmt)
		case tsql.IsExternal(stmt.Kind):
			return alterExternal(ctx, s, stmt)
		case catalog.Kind(stmt.Kind) == catalog.ExternalTable && stmt.Action != "":
			return setExternalTable(s, stmt)
		case isStaging(stmt.Kind) && stmt.Action != "":
			return alter(ctx, s, stmt)
		case stmt.Action == "", stmt.Kind == "SEQUENCE":
			return alterObject(ctx, s, stmt)
		}
	case *grammar.Drop:
		return drop(ctx, s, stmt)
	case *grammar.Comment:
		return commentOn(ctx, s, stmt)

	// The session and the server.
	case *grammar.Use:
		return use(ctx, s, stmt)
	case *grammar.Show:
		if stmt.Kind == "STREAMS" {
			return showStreams(ctx, s, stmt)
		}
		if listings[stmt.Kind].kind != "" {
			return showStaging(ctx, s, stmt)
		}
		return show(ctx, s, stmt)
	case *grammar.Describe:
		if stmt.Kind == "STREAM" {
			return describeStream(ctx, s, stmt)
		}
		if isStaging(stmt.Kind) || describesTableStage(stmt) {
			return describeStaging(ctx, s, stmt)
		}
		return describe(ctx, s, stmt)
	case *grammar.CheckIdent:
		return checkIdentity(ctx, s, stmt)
	case *grammar.Console:
		return console(ctx, s, stmt)
	case *grammar.Housekeeping:
		return keepHouse(ctx, s, stmt)
	case *grammar.Exec:
		if procedure := systemProcedureOf(stmt); procedure != nil {
			return procedure(ctx, s, stmt)
		}
		if procedure := catalogProcedureOf(stmt); procedure != nil {
			return procedure(ctx, s, stmt)
		}
		return nil, diag.NotSupported.New("EXEC " + strings.ToUpper(stmt.Procedure.String()))
	}
	words := strings.Fields(diag.Clip(grammar.Text(s.Scope.Source, stmt), 200))
	return nil, diag.NotSupported.New(strings.ToUpper(strings.Join(words[:min(2, len(words))], " ")))
}
