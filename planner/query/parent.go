package query

import (
	"slices"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// parent is the row that a table function takes apart. Reading its document again for each part would take
// quadratic time, so what the query asks of it is computed once, in a table of one row that precedes the function's.
type parent struct {
	alias string
	// inputs are what the function's arguments read.
	inputs []*reference
	facts  []*fact
}

// fact is a value that is computed from a parent.
type fact struct {
	value, read expr.Expr
	// failures are the latest. One is raised only by a row that reads it, as a filter or a CASE may guard the value.
	failures []error
	failed   int
}

// keptFailures matters only where rows are sorted before they are read. Past it, a later row's failure is raised.
const keptFailures = 4096

// parents are the two tables of facts that a table function may have. The arguments of later functions are kept
// apart, since they may be large, and reading any cell of a table takes time in step with all of them.
type parents struct {
	ofQuery, ofFunctions parent
	// areOptional is set once an outer join may fill them with NULLs, whatever a fact would give for those.
	areOptional bool
}

// newParents returns nil if the arguments read no document of the block's.
func (b *Block) newParents(args []expr.Expr) *parents {
	inputs := slices.DeleteFunc(references(&expr.Logic{Args: args}), func(ref *reference) bool {
		return !b.owns(ref) || ref.T.Kind != value.Text && !ref.T.Kind.IsSemiStructured()
	})
	if len(inputs) == 0 {
		return nil
	}
	return &parents{
		ofQuery: parent{alias: b.name("_t"), inputs: inputs}, ofFunctions: parent{alias: b.name("_t"), inputs: inputs},
	}
}

// used lists those that have facts. The receiver may be nil.
func (ps *parents) used() []*parent {
	if ps == nil {
		return nil
	}
	return slices.DeleteFunc([]*parent{&ps.ofQuery, &ps.ofFunctions}, func(p *parent) bool { return p.facts == nil })
}

// itemParents lists those of the block's items, unless their tables might take the join past SQLite's limit.
func (b *Block) itemParents() (all []*parents) {
	for _, it := range b.items {
		if it.parents != nil && !it.parents.areOptional && len(b.items) <= mostTables/4 {
			all = append(all, it.parents)
		}
	}
	return all
}

// perParent rewrites e so that it reads facts in the place of its parents' documents.
func (b *Block) perParent(e expr.Expr) expr.Expr {
	for _, ps := range b.itemParents() {
		e = ps.ofQuery.withFacts(e)
	}
	return e
}

// argumentsPerParent is perParent for the arguments of a further table function.
func (b *Block) argumentsPerParent(args []expr.Expr) []expr.Expr {
	args = slices.Clone(args)
	for _, ps := range b.itemParents() {
		for i, arg := range args {
			args[i] = ps.ofFunctions.withFacts(arg)
		}
	}
	return args
}

func (p *parent) withFacts(e expr.Expr) expr.Expr {
	return expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if w, ok := node.(*window); ok {
			return w.mapOperands(p.withFacts)
		}
		if expr.IsVolatile(node) {
			return node // a copy would have a value of its own
		}
		if !p.determines(node) || !p.isSlowToRead(node) {
			return nil
		}
		return p.fact(node).read
	})
}

// determines reports whether e has one value for each parent.
func (p *parent) determines(e expr.Expr) bool {
	return !expr.Any(e, func(node expr.Expr) bool {
		ref, ok := node.(*reference)
		if !ok {
			return !isEvaluable(node)
		}
		it := ref.column.item
		isInput := slices.ContainsFunc(p.inputs, func(input *reference) bool { return input.column.item == it })
		return !isInput || it.keepsRows || it.enclosure != nil
	})
}

func (p *parent) isSlowToRead(e expr.Expr) bool {
	for _, ref := range references(e) {
		isDocument := slices.ContainsFunc(p.inputs, func(input *reference) bool { return input.column == ref.column })
		// The columns of a table function's row are one value, which holds the document.
		if isDocument && sqlgen.IsCostly(e) || !isDocument && ref.column.item.lateral {
			return true
		}
	}
	return false
}

// fact finds or adds the one that holds e. Each has two cells: its value, and the number of its failure.
func (p *parent) fact(e expr.Expr) *fact {
	if i := slices.IndexFunc(p.facts, func(f *fact) bool { return sqlgen.Same(f.value, e) }); i >= 0 {
		return p.facts[i]
	}
	f, t, cell := &fact{value: e}, e.Type(), 2*len(p.facts)
	p.facts = append(p.facts, f)
	read := func(cell int, t value.Type, wide bool) expr.Expr {
		c := &column{hidden: true, item: references(e)[0].column.item}
		return &reference{sqlgen.Fragment{T: t, SQL: sqlgen.LateralColumn(p.alias, cell, t), Wide: wide}, c}
	}
	failure := read(cell+1, value.Type{Kind: value.Integer}, false)
	// The failure is a node of the tree, so that a CASE which Go evaluates guards it too.
	raise := &function.Bound{Name: "RAISE", Result: t, Eval: f.raise, Native: "{go}"}
	f.read = &expr.Case{
		T:     t,
		Whens: []expr.When{{Condition: &expr.IsNull{Arg: failure}, Result: read(cell, t, sqlgen.IsWide(e))}},
		Else:  &expr.Call{Func: raise, Args: []expr.Expr{failure}},
	}
	return f
}

func (f *fact) keep(failure error) (number value.Value) {
	place := f.failed % keptFailures
	f.failed++
	if place == len(f.failures) {
		f.failures = append(f.failures, nil)
	}
	f.failures[place] = failure
	return value.OfInt(int64(place))
}

func (f *fact) raise(number []value.Value) (value.Value, error) {
	return value.Null, f.failures[number[0].Int()]
}

// sql writes the table of the facts.
func (p *parent) sql(program *sqlgen.Program) string {
	var leaves Leaves
	computes := make([]expr.Func, len(p.facts))
	for i, f := range p.facts {
		computes[i] = expr.Compile(leaves.Lift(f.value, nil))
	}
	generate := func(args []value.Value, emit func([]value.Value) error) error {
		cells := make([]value.Value, 2*len(p.facts))
		for i, compute := range computes {
			if v, err := compute(args); err != nil {
				cells[2*i+1] = p.facts[i].keep(err)
			} else {
				cells[2*i] = v
			}
		}
		return emit(cells)
	}
	return program.Generate(generate, leaves.List, slices.Repeat([]bool{true}, 2*len(p.facts))) + " AS " + p.alias
}

// precede makes the function seem to read the facts, so that SQLite cannot compute them again for each of its rows.
func (p *parent) precede(run sqlgen.Generator, args []expr.Expr) (sqlgen.Generator, []expr.Expr) {
	position := &sqlgen.Fragment{T: value.Type{Kind: value.Integer}, SQL: p.alias + ".key"}
	return func(given []value.Value, emit func([]value.Value) error) error {
		return run(given[:len(args)], emit)
	}, append(slices.Clip(args), position)
}

// aggregatePerParent is perParent for an aggregate's arguments.
func (b *Block) aggregatePerParent(call sqlgen.Aggregation) sqlgen.Aggregation {
	call.Args = slices.Clone(call.Args)
	for i, arg := range call.Args {
		call.Args[i] = b.perParent(arg)
	}
	return call
}

// usePerParent applies perParent to all that a selection computes for each row.
func (sel *selection) usePerParent() {
	if sel.itemParents() == nil {
		return
	}
	for i, condition := range sel.where {
		if soleItem(condition) == nil { // any other is tested before the parent is taken apart
			sel.where[i] = sel.perParent(condition)
		}
	}
	if sel.sets == nil {
		for _, e := range sel.computes() {
			*e = sel.perParent(*e)
		}
		return
	}
	keys := slices.Clone(sel.groups)
	for i, key := range keys {
		sel.groups[i] = sel.perParent(key)
	}
	if slices.EqualFunc(keys, sel.groups, sqlgen.Same) {
		return
	}
	for _, e := range sel.computes() {
		*e = withKeys(*e, keys, sel.groups)
	}
}

// withKeys rewrites what is computed after grouping, when each of the old keys has become the one in its place.
func withKeys(e expr.Expr, old, keys []expr.Expr) expr.Expr {
	replace := func(operand expr.Expr) expr.Expr { return withKeys(operand, old, keys) }
	return expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		switch node := node.(type) {
		case *window:
			return node.mapOperands(replace)
		case *grouping:
			other := &grouping{Fragment: node.Fragment}
			for _, arg := range node.args {
				other.args = append(other.args, replace(arg))
			}
			return other
		}
		if i := indexOf(old, node); i >= 0 {
			return keys[i]
		}
		return nil
	})
}
