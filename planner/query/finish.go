package query

import (
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// leaveToGo has the outermost SELECT give the columns that its functions read, where SQLite would
// have to call Go for them: a call costs ten times as much as passing a column on. It sets Finish.
func (w *writer) leaveToGo() {
	if w.sets != nil || w.distinct {
		return
	}
	var passed, finish []expr.Expr
	places, left := map[*column]int{}, false
	pass := func(e expr.Expr) expr.Expr {
		index := len(passed)
		if ref, ok := e.(*reference); ok {
			if known, ok := places[ref.column]; ok {
				return &expr.Slot{T: e.Type(), Index: known}
			}
			places[ref.column] = index
		}
		passed = append(passed, e)
		return &expr.Slot{T: e.Type(), Index: index}
	}
	for _, e := range values(w.outputs) {
		if !isForGo(e) {
			finish = append(finish, pass(e))
			continue
		}
		left, finish = true, append(finish, expr.Rewrite(e, func(node expr.Expr) expr.Expr {
			if _, ok := node.(*reference); ok {
				return pass(node)
			}
			return nil
		}))
	}
	if !left || len(passed) == 0 || len(passed) > catalog.MaxColumns {
		return
	}
	w.Finish, w.outputs = finish, nil
	for _, e := range passed {
		w.output(e)
	}
}

// isForGo reports whether e needs Go, and reads only what cannot fail, since a CASE would no longer guard that.
func isForGo(e expr.Expr) bool {
	return sqlgen.IsCostly(e) && !expr.IsVolatile(e) && !expr.Any(e, func(node expr.Expr) bool {
		ref, isRef := node.(*reference)
		_, isLeaf := node.(sqlgen.Leaf)
		return isLeaf && (!isRef || !ref.column.stored)
	})
}
