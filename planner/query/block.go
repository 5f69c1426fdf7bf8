package query

import (
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/scope"
)

// Block is one SELECT, or the part of a write that picks its rows: the tables in reach, and what has been asked of
// them.
//
// A block finds the names in its reach, and binds the queries inside it. Its parts do the rest: a tableBinder and a
// joiner build FROM, an exprBinder binds expressions, a selection binds a SELECT's clauses, and a writer writes SQL.
type Block struct {
	*planner
	typer
	outer *Block
	ctes  *cte
	// version is set inside a view that a stream follows.
	version *version
	// with is the WITH clause of a write.
	with string
	// top bounds the rows of a write.
	top limit
	// resolve finds the names of an expression that stands outside any query.
	resolve Names

	fromClause
	where []expr.Expr
	// probed is set when the block looks its rows up by a value of an outer block.
	probed bool

	outputs []*column
	// grouped is set in the clauses that follow grouping, where an alias of an aggregate hides a column.
	grouped      bool
	aggregates   []*aggregate
	windows      []*window
	namedWindows []*grammar.NamedWindow
	// outerRefs holds the columns of outer blocks that this one, or one inside it, reads.
	outerRefs []*reference
}

// fromClause is the tables of a block, or of one side of a join.
type fromClause struct {
	from  source
	items []*item
	// visible holds the columns that need no qualifier, in the order of *.
	visible []*column
}

// item is one table of a FROM clause.
type item struct {
	// qualifier is the name that its columns go by; it has no Object when there is none.
	qualifier catalog.Name
	maker     dialect.Dialect
	alias     string
	columns   []*column
	// relation writes what precedes the alias. It runs last, when the used columns are known.
	relation func() string
	// input is set for rows that come from outside SQLite, and files too for data files.
	input *Input
	files *files
	// scan is set for an input that a scan computes.
	scan *scanned
	// nodes is set for the table of xml's method of that name.
	nodes *nodes
	// table is set for a table itself, and rows for whatever passes on a table's rows.
	table *catalog.Table
	rows  []*Target
	trace trace
	// lateral items read those before them.
	lateral bool
	// nullable is set once an outer join may fill the item with NULLs.
	nullable bool
	// keepsRows is set once the item is in a full join.
	keepsRows bool
	// passesRowID is set when a condition reads the ids of the table's rows.
	passesRowID bool
	// inMemory is set for a function's table variable.
	inMemory bool
	// isListed is set for the few rows that the statement itself spells out.
	isListed bool
	// sampled is set when the relation is only a part of the table or the input.
	sampled bool
	// enclosure is the union through which the item is read, once it is in a full join.
	enclosure *item
	// computed and keys are further columns, as "expression AS name". SQLite can index a key, as it cannot an
	// expression.
	computed, keys []string
	// filters are conditions on this item alone. They spare it the keys of the rows that they drop.
	filters []expr.Expr
	// lookups find its rows from those of other items, and sought are the filters as an index of its table serves them.
	lookups []lookup
	sought  []string
	// parents is set for a table function that takes apart a document of the tables before it.
	parents *parents
	// step counts the steps that gave a row of a recursive CTE.
	step string
}

// column is a column of an item, or of a block's result.
type column struct {
	name string
	// value reads an item's column, or computes a result's.
	value expr.Expr
	// alias is a result column's name in SQLite.
	alias string
	// maker is the dialect that named the column; anyCase is set where another program did.
	maker   dialect.Dialect
	anyCase bool
	hidden  bool
	// named is set on a result column that has an alias of the user's.
	named bool
	used  bool
	// inlinedSize is the length of the SQL that SQLite would put in the place of the column, were it to merge
	// subqueries.
	inlinedSize int
	// merged is set on the column that a full join's USING makes of two. It is in no item's list.
	merged bool
	// stored is set when SQLite finds a table's own column behind this one, and not an expression.
	stored bool
	// open, when set, makes value at the first use.
	open func() expr.Expr
	// recordOf is set on the column that holds the whole of a file's record.
	recordOf *files
	// indexes is the table that SQLite can search by this column, and sorts the one whose groups or partitions it is
	// a key of. Either may be nil.
	indexes, sorts *catalog.Table
	// slot gives a used column of an input from the input's rows.
	slot     expr.Expr
	notNull  bool
	computed bool
	identity *catalog.Identity
	// target and ordinal are the table's column that this one is, if a write could reach it.
	target  *Target
	ordinal int
	item    *item
}

// reference is an item's column in an expression.
type reference struct {
	sqlgen.Fragment
	column *column
}

func (c *column) read() expr.Expr {
	if c.open != nil {
		c.value, c.open = c.open(), nil
	}
	c.used = true
	return c.value
}

// host is the item that SQL names in order to read this one.
func (it *item) host() *item {
	for it.enclosure != nil {
		it = it.enclosure
	}
	return it
}

// add gives the item a column that is read as f.
func (it *item) add(c column, f sqlgen.Fragment) *column {
	c.item, c.used, c.named = it, false, false
	c.value = &reference{f, &c}
	it.columns = append(it.columns, &c)
	return &c
}

// attach makes an item the only table.
func (f *fromClause) attach(it *item) {
	f.from, f.items, f.visible = it, []*item{it}, slices.Clone(it.columns)
}

// owns reports whether a reference is to one of these tables.
func (f *fromClause) owns(ref *reference) bool { return slices.Contains(f.items, ref.column.item) }

// inner starts a block that can read b's columns.
func (b *Block) inner() *Block {
	return &Block{planner: b.planner, typer: b.typer, outer: b, ctes: b.ctes, version: b.version}
}

// sibling starts a block that cannot read b's own columns.
func (b *Block) sibling() *Block {
	around := &Block{planner: b.planner, typer: b.typer, outer: b.outer}
	return &Block{planner: b.planner, typer: b.typer, outer: around, ctes: b.ctes, version: b.version}
}

// adopt notes what a sibling read of the blocks around them both.
func (b *Block) adopt(sibling *Block) { b.outerRefs = append(b.outerRefs, sibling.outerRefs...) }

// within is the scope of stored text: its maker's dialect, in the schema of the object that holds it.
func within(sc *scope.Scope, d dialect.Dialect, object catalog.Name) *scope.Scope {
	if sc.Settings.Dialect == d && (sc.Here() == object.OfSchema() || sc.IsLocal(object)) {
		return sc
	}
	there := *sc
	there.Settings.Dialect, there.Database, there.Schema = d, object.Database, object.Schema
	return &there
}
