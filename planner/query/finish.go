package query

import (
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// leaveToGo has the outermost SELECT give the columns that its functions read, where SQLite would
// have to call Go for them: a call costs ten times as much as passing a column on. It sets Finish.
// So it does with a window function, which SQLite would compute again each time that the SQL around it names it.
func (w *writer) leaveToGo() {
	if w.sets != nil || w.distinct {
		return
	}
	var passed, finish []expr.Expr
	places, left := map[string]int{}, false
	pass := func(e expr.Expr) expr.Expr {
		index := len(passed)
		if name := plainName(e); name != "" {
			if known, ok := places[name]; ok {
				return &expr.Slot{T: e.Type(), Index: known}
			}
			places[name] = index
		}
		passed = append(passed, e)
		return &expr.Slot{T: e.Type(), Index: index}
	}
	for _, e := range values(w.outputs) {
		inParts := expr.Rewrite(e, w.windowInParts)
		if !isForGo(inParts) {
			finish = append(finish, pass(e))
			continue
		}
		left, finish = true, append(finish, expr.Rewrite(inParts, func(node expr.Expr) expr.Expr {
			if plainName(node) != "" {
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

// windowInParts is Window.InParts for any node.
func (w *writer) windowInParts(node expr.Expr) expr.Expr {
	whole, ok := node.(*window)
	if !ok {
		return nil
	}
	return whole.call.InParts(func(part sqlgen.Window) expr.Expr { return w.newWindow(part) })
}

// isForGo reports whether e is better left to Go, and reads only what cannot fail, since a CASE would no longer guard
// that.
func isForGo(e expr.Expr) bool {
	gains := sqlgen.IsCostly(e) || expr.IsOperation(sqlgen.Bare(e)) && has[*window](e)
	return gains && !expr.IsVolatile(e) && !expr.Any(e, func(node expr.Expr) bool {
		_, isLeaf := node.(sqlgen.Leaf)
		return isLeaf && plainName(node) == ""
	})
}

// plainName identifies a stored column or one of SQLite's own window functions. It is "" for any other node.
func plainName(node expr.Expr) string {
	switch node := node.(type) {
	case *reference:
		if node.column.stored {
			return node.SQL
		}
	case *window:
		if node.call.IsNative() {
			return node.SQL
		}
	}
	return ""
}
