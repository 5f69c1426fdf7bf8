package run

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// readsOnce reports whether a query makes one pass over one table. A large page cache
// cannot help it, and filling one with fresh memory takes as long as the pass itself.
func readsOnce(q *grammar.Query, p *query.Plan) bool {
	if p.Rescans || len(p.Tables) != 1 {
		return false
	}
	references := 0
	grammar.Walk(q, func(node grammar.Node) bool {
		if ref, ok := node.(*grammar.TableRef); ok {
			if _, derived := ref.Source.(*grammar.Query); !derived {
				references++
			}
		}
		return true
	})
	return references == 1
}

// exposeScan stores a scan's rows. They, and all that the SQL reads besides, are of one moment.
func (r *queryRun) exposeScan(ctx context.Context, s *session.Session, input *query.Input) error {
	if err := r.releases.Keep(s.DB.HoldSnapshot()); err != nil {
		return err
	}
	spool, err := load.Spool(ctx, s, input.Name, input.Scan, input.Index...)
	return r.releases.Keep(spool.Release, err)
}

// IsLarge implements query.Sizes.
func (r relations) IsLarge(t *catalog.Table) bool { return isLarge(r.session, t) }

// ScansAlways implements query.Sizes.
func (r relations) ScansAlways() bool { return r.session.Tuning.Scans == session.ScanAlways }

func isLarge(s *session.Session, t *catalog.Table) bool {
	if s.Tuning.Scans == session.ScanLargeTables {
		return s.DB.IsLarge(t)
	}
	return s.Tuning.Scans == session.ScanAlways && s.DB.HasRawTables()
}

// readSpool gives a list, or with none all the columns, over the rows of a spool.
// If only is set, those are the rows whose first column has that value.
func readSpool(
	ctx context.Context, s *session.Session, spool *sqlite.Spool, list []expr.Expr, only *int,
) (rows.Cursor, error) {
	p, where := &plan.Scan{Table: spool.Table(), Columns: list}, ""
	if only != nil {
		p.Filters = []expr.Expr{&expr.In{Arg: &expr.Slot{}, Values: []value.Value{value.OfInt(int64(*only))}}}
		where = " WHERE c1 = " + strconv.Itoa(*only)
	}
	for i := 0; list == nil && i < len(p.Table.Columns); i++ {
		p.Columns = append(p.Columns, &expr.Slot{Index: i})
	}
	if isLarge(s, p.Table) && !slices.ContainsFunc(list, func(e expr.Expr) bool { return !query.IsForWorkers(e) }) {
		return load.OpenScan(ctx, s, p)
	}
	cursor, err := s.DB.Query(ctx, "SELECT "+spool.Columns("")+" FROM "+spool.SQL()+where)
	return finished(ctx, cursor, list), err
}
