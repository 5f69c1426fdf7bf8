package dml

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Verb is what a statement, or a clause of MERGE, does.
type Verb string

const (
	Inserting Verb = "INSERT"
	Updating  Verb = "UPDATE"
	Deleting  Verb = "DELETE"
	Merging   Verb = "MERGE"
)

// The first columns of a Change's selection.
const (
	ActionColumn = iota
	RowIDColumn
)

// Change is an UPDATE, a DELETE or a MERGE. All its rows are picked before any is written.
type Change struct {
	Verb  Verb
	Table *catalog.Table
	// Selection gives a row for each change: the index of its action, the id of the table's row, and what the actions
	// read.
	Selection *query.Plan
	// Repeats is set when one row of the table may be selected more than once. One of its changes is
	// made, a deletion before any other, unless Strict makes it an error for any of them to be an update.
	Repeats, Strict bool
	Actions         []Action
	// Clears is set for a DELETE of every row, of which no OUTPUT clause or trigger need hear.
	Clears bool
	// InsteadOf is set where triggers take the place of every action. Where they are a view's, Table only stands in
	// for it, and ViewRow reads its row from the selection's.
	InsteadOf bool
	ViewRow   []expr.Expr
}

// Action is one kind of change. The slots of its expressions are the selection's columns.
type Action struct {
	Verb Verb
	// Values holds an update's new value, or nil, for each column of the table.
	Values []expr.Expr
	// Load completes an inserted row.
	Load   *plan.Load
	Output *Output
}

// Ordinals lists the columns that an update sets.
func (a *Action) Ordinals() (ordinals []int) {
	for ordinal, e := range a.Values {
		if e != nil {
			ordinals = append(ordinals, ordinal)
		}
	}
	return ordinals
}

// PlanChange plans an UPDATE, a DELETE or a MERGE.
func PlanChange(sc *scope.Scope, relations query.Relations, stmt grammar.Statement) (*Change, error) {
	var first *Change
	_, err := query.WithScans(relations, func(relations query.Relations) (*query.Plan, error) {
		change, err := planChange(sc, relations, stmt)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, change)
		return change.Selection, nil
	})
	return first, err
}

func planChange(sc *scope.Scope, relations query.Relations, stmt grammar.Statement) (*Change, error) {
	switch stmt := stmt.(type) {
	case *grammar.Update:
		return planUpdate(sc, relations, stmt)
	case *grammar.Delete:
		return planDelete(sc, relations, stmt)
	}
	return planMerge(sc, relations, stmt.(*grammar.Merge))
}

// changer builds a Change.
type changer struct {
	scope     *scope.Scope
	relations query.Relations
	block     *query.Block
	subject   *query.Subject
	target    *query.Target
	leaves    query.Leaves
	actions   []Action
}

func newChanger(
	sc *scope.Scope, relations query.Relations, with *grammar.With, hints *grammar.OptionList, top *grammar.Top,
) (*changer, error) {
	b, err := query.ForChange(sc, relations, with, hints)
	if err != nil {
		return nil, err
	}
	return &changer{scope: sc, relations: relations, block: b}, b.Limit(top)
}

func actionNumber(n int) expr.Expr { return &expr.Const{T: types.BigInt, Value: value.OfInt(int64(n))} }

// start lays down the selection's first columns.
func (c *changer) start(action expr.Expr) {
	c.leaves.List = []expr.Expr{ActionColumn: action, RowIDColumn: c.target.RowID()}
}

func (c *changer) finish(verb Verb, output *grammar.Output) (_ *Change, err error) {
	for i := 0; output != nil && i < len(c.actions); i++ {
		if c.actions[i].Output, err = c.planOutput(output, verb, c.actions[i].Verb); err != nil {
			return nil, err
		}
	}
	change := &Change{Verb: verb, Table: c.target.Table, Repeats: !c.subject.IsAlone(), Actions: c.actions}
	if err := c.heedTriggers(change); err != nil {
		return nil, err
	}
	change.Selection = c.block.Select(c.leaves.List)
	for _, action := range c.actions {
		if action.Load != nil {
			readFields(action.Load, change.Selection.Columns)
		}
	}
	return change, nil
}

// pick selects the rows of an UPDATE or a DELETE. An outer join may give rows that are not the table's.
func (c *changer) pick(where grammar.Expr) error {
	c.start(actionNumber(0))
	if err := c.block.Where(where); err != nil {
		return err
	}
	if !c.subject.IsAlone() {
		c.block.Filter(&expr.IsNull{Arg: c.target.RowID(), Not: true})
	}
	return nil
}

func planDelete(sc *scope.Scope, relations query.Relations, stmt *grammar.Delete) (*Change, error) {
	c, err := newChanger(sc, relations, stmt.With, stmt.QueryHints, stmt.Top)
	if err != nil {
		return nil, err
	}
	c.block.Firing(string(Deleting))
	if c.subject, err = c.block.Subject(stmt.Table, stmt.Alias, stmt.From); err != nil {
		return nil, err
	}
	if c.target, err = c.subject.Rows(); err != nil {
		return nil, err
	}
	if err := c.pick(stmt.Where); err != nil {
		return nil, err
	}
	c.actions = []Action{{Verb: Deleting}}
	change, err := c.finish(Deleting, stmt.Output)
	if err != nil {
		return nil, err
	}
	isWhole := c.subject.IsAlone() && stmt.From == nil && stmt.Where == nil && stmt.Top == nil
	change.Clears = isWhole && stmt.Output == nil && sc.Catalog.Triggers(change.Table.ID) == nil
	return change, nil
}

func planUpdate(sc *scope.Scope, relations query.Relations, stmt *grammar.Update) (*Change, error) {
	c, err := newChanger(sc, relations, stmt.With, stmt.QueryHints, stmt.Top)
	if err != nil {
		return nil, err
	}
	c.block.Firing(string(Updating))
	if c.subject, err = c.block.Subject(stmt.Table, stmt.Alias, stmt.From); err != nil {
		return nil, err
	}
	if c.target, _, err = c.subject.Columns(assignedColumns(stmt.Set)); err != nil {
		return nil, err
	}
	if err := c.pick(stmt.Where); err != nil {
		return nil, err
	}
	if err := c.update(c.block, stmt.Set, nil); err != nil {
		return nil, err
	}
	change, err := c.finish(Updating, stmt.Output)
	if err != nil {
		return nil, err
	}
	change.Strict = strings.EqualFold(sc.Parameters["ERROR_ON_NONDETERMINISTIC_UPDATE"], "TRUE")
	return change, nil
}

func assignedColumns(set []*grammar.Assignment) []grammar.Ident {
	names := make([]grammar.Ident, len(set))
	for i, assignment := range set {
		names[i] = assignment.Column.Last()
	}
	return names
}

// update adds an action, which is taken for the rows that pass when.
func (c *changer) update(b *query.Block, set []*grammar.Assignment, when expr.Expr) error {
	t := c.target.Table
	_, ordinals, err := c.subject.Columns(assignedColumns(set))
	if err == nil {
		err = query.At(checkSettable(t, ordinals), set[0])
	}
	if err != nil {
		return err
	}
	values := make([]expr.Expr, len(t.Columns))
	for i, ordinal := range ordinals {
		if column := &t.Columns[ordinal]; column.Identity != nil && c.scope.Settings.Dialect.IsTSQL() {
			return errIdentityUpdated.New(column.Name).At(set[i].Span())
		}
		e, err := assigned(c.scope, b, set[i].Value, t, ordinal)
		if err != nil {
			return err
		}
		values[ordinal] = c.leaves.Lift(e, when)
	}
	c.actions = append(c.actions, Action{Verb: Updating, Values: values})
	return nil
}

func planMerge(sc *scope.Scope, relations query.Relations, stmt *grammar.Merge) (*Change, error) {
	c, err := newChanger(sc, relations, stmt.With, stmt.QueryHints, stmt.Top)
	if err != nil {
		return nil, err
	}
	unmatchedSource := slices.ContainsFunc(stmt.Clauses, func(w *grammar.MergeClause) bool {
		return w.NotMatched && !w.BySource
	})
	unmatchedTarget := slices.ContainsFunc(stmt.Clauses, func(w *grammar.MergeClause) bool { return w.BySource })
	c.block.Firing(stmt.Clauses[0].Action)
	var hasSource expr.Expr
	if c.subject, hasSource, err = c.block.Merging(stmt, unmatchedSource, unmatchedTarget); err != nil {
		return nil, err
	}
	if c.target, err = c.subject.Rows(); err != nil {
		return nil, err
	}
	choice, err := c.chooseClause(stmt.Clauses, hasSource)
	if err != nil {
		return nil, err
	}
	c.start(choice)
	c.block.Filter(&expr.IsNull{Arg: choice, Not: true})
	for i, clause := range stmt.Clauses {
		isChosen := &expr.In{Arg: choice, Values: []value.Value{value.OfInt(int64(i))}}
		if err := c.mergeAction(clause, isChosen); err != nil {
			return nil, query.At(err, clause)
		}
	}
	change, err := c.finish(Merging, stmt.Output)
	if err != nil {
		return nil, err
	}
	change.Strict = !strings.EqualFold(sc.Parameters["ERROR_ON_NONDETERMINISTIC_MERGE"], "FALSE")
	return change, nil
}

// sees is the block as a clause sees it: a side that did not match has no columns to read.
func (c *changer) sees(clause *grammar.MergeClause) *query.Block {
	if !clause.NotMatched {
		return c.block
	}
	return c.subject.Only(clause.BySource)
}

// chooseClause gives the index of the first clause that applies to a row, or NULL.
func (c *changer) chooseClause(clauses []*grammar.MergeClause, hasSource expr.Expr) (expr.Expr, error) {
	choice := &expr.Case{T: types.BigInt, Else: &expr.Const{}}
	for i, clause := range clauses {
		tests := []expr.Expr{&expr.IsNull{Arg: c.target.RowID(), Not: !clause.NotMatched || clause.BySource}}
		if hasSource != nil {
			tests = append(tests, &expr.IsNull{Arg: hasSource, Not: !clause.BySource})
		}
		if clause.Condition != nil {
			condition, err := c.sees(clause).Test(clause.Condition)
			if err != nil {
				return nil, err
			}
			tests = append(tests, condition)
		}
		choice.Whens = append(choice.Whens, expr.When{Condition: &expr.Logic{Args: tests}, Result: actionNumber(i)})
	}
	return choice, nil
}

func (c *changer) mergeAction(clause *grammar.MergeClause, when expr.Expr) error {
	verb := Verb(clause.Action)
	switch absent := clause.NotMatched && !clause.BySource; {
	case absent && verb != Inserting:
		return errMergeAction.New("NOT MATCHED", clause.Action)
	case !absent && verb == Inserting, clause.BySource && !clause.NotMatched, verb == Updating && clause.Set == nil:
		return errMergeAction.New("MATCHED", clause.Action+" in this way")
	case verb == Updating:
		return c.update(c.sees(clause), clause.Set, when)
	case verb == Inserting:
		return c.insert(clause, when)
	}
	c.actions = append(c.actions, Action{Verb: Deleting})
	return nil
}

func (c *changer) insert(clause *grammar.MergeClause, when expr.Expr) error {
	var columns []grammar.Ident
	for _, name := range clause.Columns {
		columns = append(columns, name.Last())
	}
	into, err := destinationOf(c.subject, columns)
	if err == nil {
		err = into.check(c.scope, false)
	}
	if err == nil && clause.Values != nil {
		err = into.checkWidth(c.scope, len(clause.Values), false)
	}
	if err != nil {
		return err
	}
	values := make([]expr.Expr, len(clause.Values))
	for i, written := range clause.Values {
		if _, isDefault := written.(*grammar.Default); isDefault {
			continue
		}
		e, err := c.sees(clause).Value(written)
		if err != nil {
			return err
		}
		values[i] = c.leaves.Lift(e, when)
	}
	load := into.load(c.scope)
	load.Verb = string(Merging)
	c.actions = append(c.actions, Action{Verb: Inserting, Load: load})
	return into.set(c.scope, load, values)
}
