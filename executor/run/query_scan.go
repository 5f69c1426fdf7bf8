package run

import (
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/planner/query"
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

// useSmallCache lasts until the run is released. Any size works, so a failure to set one is no matter.
func (r *queryRun) useSmallCache() {
	_ = r.db.SetCache(sqlite.AppendCache)
	r.releases = append(r.releases, func() error {
		_ = r.db.SetCache(sqlite.QueryCache)
		return nil
	})
}
