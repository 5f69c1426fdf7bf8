package query

import (
	"slices"

	"copyinto/planner/expr"
	"copyinto/planner/plan"
)

// A statement that only joins two tables by equal keys becomes a scan of one of them. SQLite matches the keys, and the
// workers put the rows together, so a wide row costs SQLite no more than a narrow one.

// scanJoin builds the scan of a block's two items.
type scanJoin struct {
	*Block
	own, other *item
	scan       plan.Scan
	// keys and otherKeys are over the slots of each item's scan, as are the values that the other item supplies.
	keys, otherKeys, values []expr.Expr
}

// joinedScan is overScan for a block of two items.
func (b *Block) joinedScan(list []expr.Expr) (*plan.Scan, []expr.Expr) {
	j, on := b.startScanJoin()
	if j == nil {
		return nil, nil
	}
	probes, other, conditions := j.own.scan.Scan, j.other.scan.Scan, b.where
	probes.Filters = nil // narrowJoin adds the scan's
	if j.scan.Join.KeepsUnmatched {
		for _, condition := range j.takeKeys(on) {
			if filter := j.other.inScan(condition); filter != nil {
				other.Filters = append(slices.Clip(other.Filters), filter)
			} else if filter := j.own.inScan(condition); filter != nil {
				probes.Filters = append(probes.Filters, filter)
			} else {
				return nil, nil
			}
		}
	} else {
		conditions = j.takeKeys(slices.Concat(on, b.where))
	}
	filters, filtered := j.overSlots(conditions)
	columns, computed := j.overSlots(list)
	if j.keys == nil || !filtered || !computed {
		return nil, nil
	}
	probes.Columns, other.Columns = append(j.keys, idOf(&probes)), append(j.otherKeys, j.values...)
	j.scan.Join.Probes, j.scan.Join.Other, j.scan.Join.Width = &probes, &other, len(j.values)
	j.scan.Filters = slices.Concat(j.scan.Filters, filters)
	return &j.scan, columns
}

// startScanJoin returns nil unless the block is an inner or a left join of two scans that have none.
func (b *Block) startScanJoin() (_ *scanJoin, on []expr.Expr) {
	from, ok := b.from.(*join)
	if !ok || b.scans == nil || !b.scans.joins || from.operator == "FULL JOIN" {
		return nil, nil
	}
	own, _ := from.left.(*item)
	other, _ := from.right.(*item)
	isUnfit := func(it *item) bool { return it == nil || it.scan == nil || it.scan.Join != nil }
	if isUnfit(own) || isUnfit(other) {
		return nil, nil
	}
	isLeft := from.operator == "LEFT JOIN"
	isLarge := func(it *item) bool { return slices.Contains(b.scans.large, it.scan.Table) }
	if !isLeft && !isLarge(own) {
		own, other = other, own
	}
	if !isLeft && !isLarge(other) && slices.ContainsFunc(slices.Concat(own.filters, other.filters), picksValue) {
		return nil, nil // SQLite may find the few rows in one pass, where a scan makes two
	}
	j := &scanJoin{Block: b, own: own, other: other, scan: own.scan.Scan}
	j.scan.Join = &plan.Join{KeepsUnmatched: isLeft}
	return j, from.on
}

// picksValue reports whether a filter equates something with a constant.
func picksValue(filter expr.Expr) bool {
	sides, _ := equality(filter)
	return slices.ContainsFunc(sides, func(side expr.Expr) bool { return references(side) == nil })
}

// takeKeys has SQLite test those of some conditions that are equalities between the items, and returns the rest.
func (j *scanJoin) takeKeys(conditions []expr.Expr) (rest []expr.Expr) {
	for _, condition := range conditions {
		if !j.takeKey(j.asWritten(condition)) {
			rest = append(rest, condition)
		}
	}
	return rest
}

func (j *scanJoin) takeKey(condition expr.Expr) bool {
	sides, operator := equality(condition)
	if sides == nil {
		return false
	}
	if soleItem(sides[0]) != j.own {
		slices.Reverse(sides)
	}
	if soleItem(sides[0]) != j.own || soleItem(sides[1]) != j.other {
		return false
	}
	key, otherKey, err := j.equalityKeys(sides[0], sides[1])
	if err != nil {
		return false
	}
	key, otherKey = j.own.inScan(key), j.other.inScan(otherKey)
	if key == nil || otherKey == nil {
		return false
	}
	j.keys, j.otherKeys = append(j.keys, key), append(j.otherKeys, otherKey)
	j.scan.Join.Operators = append(j.scan.Join.Operators, operator)
	return true
}

// asWritten gives the condition for which a lookup's test stands, and any other expression as it is.
func (j *scanJoin) asWritten(e expr.Expr) expr.Expr {
	for _, l := range slices.Concat(j.own.lookups, j.other.lookups) {
		if e == expr.Expr(l.test) {
			return l.condition
		}
	}
	return e
}

// overSlots rewrites expressions over both items as ones over the scan's slots.
func (j *scanJoin) overSlots(list []expr.Expr) (rewritten []expr.Expr, ok bool) {
	ok = true
	for _, e := range list {
		e = expr.Rewrite(j.asWritten(e), func(node expr.Expr) expr.Expr {
			ref, isRef := node.(*reference)
			switch {
			case !isRef || ref.column.slot == nil:
			case ref.column.item == j.own:
				return ref.column.slot
			case ref.column.item == j.other:
				return j.supplied(ref.column.slot)
			}
			ok = ok && isEvaluable(node)
			return nil
		})
		rewritten, ok = append(rewritten, e), ok && IsForWorkers(e)
	}
	return rewritten, ok
}

// supplied has the other item supply a value, and returns the slot that holds it.
func (j *scanJoin) supplied(e expr.Expr) expr.Expr {
	i := indexOf(j.values, e)
	if i < 0 {
		i, j.values = len(j.values), append(j.values, e)
	}
	return &expr.Slot{T: e.Type(), Index: j.scan.JoinSlot() + i}
}

// narrowJoin has each side of a finished scan's join pass SQLite only the rows and the values that the scan will use.
func narrowJoin(s *plan.Scan) *plan.Scan {
	narrowed, join, probes, other := *s, *s.Join, *s.Join.Probes, *s.Join.Other
	keys, values := other.Columns[:len(join.Operators)], slices.Clone(other.Columns[len(join.Operators):])
	isOwn := func(node expr.Expr) bool { slot, ok := node.(*expr.Slot); return ok && slot.Index < s.JoinSlot() }
	isOthers := func(node expr.Expr) bool { slot, ok := node.(*expr.Slot); return ok && slot.Index >= s.JoinSlot() }
	overOther := func(node expr.Expr) expr.Expr {
		if !isOthers(node) {
			return nil
		}
		return values[node.(*expr.Slot).Index-s.JoinSlot()]
	}
	var early []expr.Expr
	narrowed.Filters = nil
	for _, filter := range s.Filters {
		isEarly := !expr.Any(filter, isOthers)
		if isEarly {
			early = append(early, filter)
		}
		switch {
		case join.KeepsUnmatched || !isEarly && expr.Any(filter, isOwn):
			narrowed.Filters = append(narrowed.Filters, filter)
		case !isEarly:
			other.Filters = append(slices.Clip(other.Filters), expr.Rewrite(filter, overOther))
		}
	}
	for i, isRead := range s.Reads(narrowed.Filters, s.Columns)[s.JoinSlot():] {
		if !isRead {
			values[i] = null
		}
	}
	probes.Filters = append(early, probes.Filters...)
	join.Probes, join.Other = WithColumns(&probes, probes.Columns), WithColumns(&other, slices.Concat(keys, values))
	narrowed.Join = &join
	return &narrowed
}
