package query

import (
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// mostSets bounds the grouping sets of a query, each of which is one pass over its rows.
const mostSets = 256

// groupingSets are lists of indexes into a selection's groups.
type groupingSets [][]int

func (sel *selection) groupBy(s *grammar.Select) error {
	if s.GroupBy == nil && !s.GroupByAll {
		return nil
	}
	sets := groupingSets{nil}
	for _, o := range sel.outputs {
		if s.GroupByAll && perRow(o.value) == nil {
			sets[0] = append(sets[0], sel.group(o.value))
		}
	}
	terms := s.GroupBy
	if s.GroupWith != "" {
		terms = []grammar.Expr{&grammar.Call{Name: string(s.GroupWith), Args: terms}}
	}
	for _, term := range terms {
		factor, err := sel.groupingTerm(term)
		if err == nil {
			sets, err = sets.times(factor)
		}
		if err != nil {
			return At(err, term)
		}
	}
	for _, set := range sets {
		members := make([]bool, len(sel.groups))
		for _, i := range set {
			members[i] = true
		}
		sel.sets = append(sel.sets, members)
	}
	return nil
}

func (sel *selection) group(e expr.Expr) int {
	i := indexOf(sel.groups, e)
	if i < 0 {
		i, sel.groups = len(sel.groups), append(sel.groups, e)
	}
	return i
}

func indexOf(list []expr.Expr, e expr.Expr) int {
	return slices.IndexFunc(list, func(other expr.Expr) bool { return sqlgen.Same(other, e) })
}

func (sets groupingSets) times(factor groupingSets) (groupingSets, error) {
	if len(sets)*len(factor) > mostSets {
		return nil, diag.OverLimit.New("this GROUP BY", "256 grouping sets")
	}
	var product groupingSets
	for _, left := range sets {
		for _, right := range factor {
			product = append(product, slices.Concat(left, right))
		}
	}
	return product, nil
}

func (sel *selection) groupingTerm(e grammar.Expr) (groupingSets, error) {
	var form string
	var members []grammar.Expr
	switch e := e.(type) {
	case *grammar.Tuple:
		form, members = "()", e.Items
	case *grammar.Call:
		form, members = e.Name, e.Args
	}
	if !slices.Contains([]string{"()", "ROLLUP", "CUBE", "GROUPING SETS"}, form) {
		key, err := sel.groupKey(e)
		if err != nil {
			return nil, err
		}
		return groupingSets{{sel.group(key)}}, nil
	}
	parts, err := each(members, sel.groupingTerm)
	if form == "GROUPING SETS" {
		return slices.Concat(parts...), err
	}
	sets := groupingSets{nil}
	for i := 0; err == nil && i < len(parts); i++ {
		switch form {
		case "ROLLUP":
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], parts[i][0]))
		case "CUBE":
			sets, err = sets.times(append(parts[i], nil))
		default:
			sets, err = sets.times(parts[i])
		}
	}
	return sets, err
}

func (sel *selection) groupKey(e grammar.Expr) (expr.Expr, error) {
	if sel.vendor().lateralAliases {
		key, err := sel.byPosition(e)
		if err != nil {
			return nil, err
		}
		if key != nil {
			return key, At(perRow(key), e)
		}
	}
	return sel.Value(e)
}

// checkGrouping refuses a column that has no one value in its group. SQLite would pick any.
func (sel *selection) checkGrouping(s *grammar.Select) error {
	isUngrouped := sel.sets == nil && sel.aggregates == nil
	if isUngrouped && sel.having != nil && sel.vendor().havingFiltersRows && len(references(sel.having)) > 0 {
		sel.where, sel.having = append(sel.where, sel.having), nil
	}
	if sel.sets == nil && (sel.aggregates != nil || sel.having != nil) {
		sel.sets = [][]bool{nil}
	}
	for _, e := range sel.computes() {
		if sel.sets == nil && !has[*grouping](*e) {
			continue
		}
		switch stray := sel.outside(*e, sel.groups).(type) {
		case *reference:
			name := stray.column.name
			if q := stray.column.item.qualifier; q.Object != "" {
				name = q.Object + "." + name
			}
			return errNotGrouped.New(name).At(s.Span()).WithHint("add it to GROUP BY, or take its MIN or MAX")
		case *grouping:
			return errUsage.New("GROUPING", "expressions that are in GROUP BY").At(s.Span())
		}
	}
	return nil
}

// computes points at each expression that is computed after grouping.
func (sel *selection) computes() []*expr.Expr {
	var all []*expr.Expr
	for _, o := range sel.outputs {
		all = append(all, &o.value)
	}
	for i := range sel.order {
		all = append(all, &sel.order[i].Value)
	}
	for _, e := range []*expr.Expr{&sel.having, &sel.qualify} {
		if *e != nil {
			all = append(all, e)
		}
	}
	return all
}

// outside returns a leaf of e that reads the block's rows other than through an aggregate or one of the known
// expressions, or nil.
func (sel *selection) outside(e expr.Expr, known []expr.Expr) expr.Expr {
	if indexOf(known, e) >= 0 {
		return nil
	}
	switch e := e.(type) {
	case *aggregate:
		return nil
	case *reference:
		if sel.owns(e) {
			return e
		}
	case *grouping:
		isUnknown := func(arg expr.Expr) bool { return indexOf(known, arg) < 0 }
		if len(e.args) == 0 || slices.ContainsFunc(e.args, isUnknown) {
			return e
		}
	}
	for _, operand := range slices.Concat(expr.Operands(e), inside(e)) {
		if stray := sel.outside(operand, known); stray != nil {
			return stray
		}
	}
	return nil
}
