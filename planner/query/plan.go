// Package query binds the names and types of queries and expressions, and
// compiles queries to SQLite SQL that has each vendor's meaning.
package query

import (
	"strconv"
	"sync/atomic"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/scope"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/xquery"
)

// Relations finds the relations that are not in the catalog.
type Relations interface {
	// Named resolves a system view or a table function; nil when there is none of that name.
	Named(Request) (*rows.Source, error)
	// FileChanges gives the versions of its registry that a stream on files shows and, for a stage, its rows.
	FileChanges(stream *catalog.Object) (plan.Window, *rows.Source, error)
	// Files resolves a table whose source is a *grammar.StagedFiles or a *grammar.OpenRowset.
	Files(*scope.Scope, *grammar.TableRef) (*plan.Relation, error)
	// External resolves an external table.
	External(*scope.Scope, *catalog.Object) (*plan.Relation, error)
}

// Request names a system view, or calls a table function with constant arguments.
type Request struct {
	// Name holds the parts as written, in upper case, such as INFORMATION_SCHEMA and COPY_HISTORY.
	Name []string
	Call bool
	Args []Argument
}

// Argument is an argument of a table function.
type Argument struct {
	// Name is upper case, and "" for a positional argument.
	Name string
	scope.Datum
	// Text is the argument as written when it is a name and not a value, such as VALIDATE's table.
	Text string
}

// Plan is a compiled query.
type Plan struct {
	SQL     string
	Program *sqlgen.Program
	// Finish, when set, computes Columns over the slots of the rows that SQL gives.
	Finish  []expr.Expr
	Columns []Column
	Inputs  []*Input
	// Rescans is set when SQLite may read an input more than once.
	Rescans bool
	// AdvancesSequence is set when the query takes values from a sequence, which is a write.
	AdvancesSequence bool
	// HoldsLocks is set when a hint asks that what the query reads stay as it is until the transaction ends.
	HoldsLocks bool
	// Tables holds the IDs of the tables that the query reads.
	Tables map[int64]bool
	// RunsFunctions is set when a function that the query calls runs queries of its own.
	RunsFunctions bool
	// Streams are those that the query reads, which a write consumes.
	Streams []StreamRead
	// Projection is set when the query only computes scalars from each row of its one input. These are its
	// columns, over the slots of that row. For a load, PerRecord has the same over the slots of its fields.
	Projection, PerRecord []expr.Expr
	// Scanned, unless nil, is a quicker plan of the same rows, which has the pipeline read large tables.
	// It may compute what this one never would, so if its inputs fail, this one runs instead.
	Scanned *Plan
	// Scan is set on such a plan when it gives the rows, and no SQL is needed.
	Scan *plan.Scan
	// ReadsMany is set when the query reads the whole of a large table, or sorts files, and searches no index.
	ReadsMany bool

	tableUse
}

// Column is a column of a query's result.
type Column struct {
	rows.Column
	// Identity is set for a table's column that is selected as it is.
	Identity *catalog.Identity
}

// Describe lists the result's columns.
func (p *Plan) Describe() []rows.Column {
	columns := make([]rows.Column, len(p.Columns))
	for i, c := range p.Columns {
		columns[i] = c.Column
	}
	return columns
}

// IsScan reports whether the plan's rows can be had without SQL.
func (p *Plan) IsScan() bool { return p.Scanned != nil && p.Scanned.Scan != nil }

// Width is the number of columns that the SQL gives.
func (p *Plan) Width() int {
	if p.Finish == nil {
		return len(p.Columns)
	}
	width := 0
	expr.Walk(&expr.Logic{Args: p.Finish}, func(node expr.Expr) {
		if slot, ok := node.(*expr.Slot); ok {
			width = max(width, slot.Index+1)
		}
	})
	return width
}

var scratchNames atomic.Int64

// ScratchName returns a SQLite name that no other open statement has.
func ScratchName() string { return "_copyinto_rows_" + strconv.FormatInt(scratchNames.Add(1), 10) }

// planner holds what all the parts of one statement share.
type planner struct {
	Plan
	// relations is nil where an expression may hold no query.
	relations Relations
	// scans is nil unless the plan is another's Scanned.
	scans *scanChoice
	// outermost is the body of a query whose rows go to Go.
	outermost grammar.Node
	// forChange makes subqueries, CTEs and views pass on the ids of their tables' rows.
	forChange bool
	// event is the write's, where a view's INSTEAD OF trigger may take its place.
	event string
	// recursions is the most steps that a recursive CTE may take; 0 is the dialect's default.
	recursions int64
	names      int
	depth      int
	size       int
	// documents spares xml's methods a second parse.
	documents xquery.Cache
	// imitations are the vendor's views that the statement reads so far.
	imitations []string
	// inlining holds the functions whose bodies are being bound, and inlined those that a default would keep.
	inlining, inlined []*catalog.Object
	// frozen functions hide the catalog's. defining is the one whose definition is being checked.
	frozen   []*catalog.Object
	defining *catalog.Object
}

// name makes an alias that is unique in the statement, so SQL means the same wherever it is put.
func (p *planner) name(prefix string) string {
	p.names++
	return prefix + strconv.Itoa(p.names)
}

// largestExpansion bounds what reuse can add: each alias that names the last one twice doubles a statement.
const largestExpansion = 2_000_000

func (p *planner) grow(parts int) error {
	p.size += parts
	if p.size > largestExpansion {
		return diag.OverLimit.New("this statement, with its aliases and views written out,", "2,000,000 terms")
	}
	return nil
}

// reuse accounts for one more copy of e.
func (p *planner) reuse(e expr.Expr) error {
	nodes := 0
	expr.Walk(e, func(expr.Expr) { nodes++ })
	return p.grow(nodes)
}

// descend counts a level of nesting that has no parentheses around it.
func (p *planner) descend() (leave func(), err error) {
	const cost = longestChain / grammar.MaxNesting
	if p.depth+cost > longestChain {
		return nil, diag.OverLimit.New("the nesting of views and set operations", strconv.Itoa(grammar.MaxNesting))
	}
	p.depth += cost
	return func() { p.depth -= cost }, nil
}

// block starts a block of the statement that sees no other.
func (p *planner) block(sc *scope.Scope) *Block {
	return &Block{planner: p, typer: typer{namer: namer{sc}}}
}

func newBlock(sc *scope.Scope, relations Relations) *Block {
	p := &planner{Plan: Plan{Program: &sqlgen.Program{}}, relations: relations}
	if choice, ok := relations.(*scanChoice); ok {
		p.scans, p.Program.Precompute = choice, precompute
	}
	return p.block(sc)
}

// Compile plans a query.
func Compile(sc *scope.Scope, relations Relations, q *grammar.Query) (*Plan, error) {
	return WithScans(relations, func(relations Relations) (*Plan, error) { return compile(sc, relations, q) })
}

func compile(sc *scope.Scope, relations Relations, q *grammar.Query) (*Plan, error) {
	root := newBlock(sc, relations)
	root.outermost = q.Body
	r, err := root.query(q, nil)
	if err != nil {
		return nil, err
	}
	p := &root.Plan
	p.SQL = r.sql
	if r.scan != nil {
		p.Scan, p.Finish = WithColumns(r.scan, slotsOf(r.outputs)), nil
	}
	if len(p.Inputs) == 1 {
		p.Projection = r.projection
	}
	if p.Projection != nil && p.Inputs[0].Load != nil && p.Inputs[0].Filters == nil {
		p.PerRecord = perRecord(p.Projection, p.Inputs[0].Load)
	}
	for _, o := range r.outputs {
		described := rows.Column{Name: o.name, Type: o.value.Type(), NotNull: o.notNull}
		described.IsIdentity, described.IsComputed = o.identity != nil, o.computed
		p.Columns = append(p.Columns, Column{described, o.identity})
	}
	return p, nil
}

// Into returns the name of the table that SELECT INTO creates, or nil for any other query.
func Into(q *grammar.Query) *grammar.Name {
	for body := q.Body; ; {
		switch b := body.(type) {
		case *grammar.Select:
			return b.Into
		case *grammar.SetOperation:
			body = b.Left
		case *grammar.Query:
			body = b.Body
		default:
			return nil
		}
	}
}
