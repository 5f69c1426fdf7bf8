// Package plan holds the one load plan. Every statement that reads data files
// compiles to a Load, and they differ in its fields only. Plans are inert values.
package plan

import (
	"cmp"
	"slices"

	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// Statement is the statement behind a load. It selects the wording of reports, never the pipeline's behaviour.
type Statement string

const (
	SnowflakeCopy Statement = "COPY INTO"
	StageQuery    Statement = "staged-file query"
	BulkInsert    Statement = "BULK INSERT"
	InsertBulk    Statement = "INSERT BULK"
	FabricCopy    Statement = "COPY INTO ... WITH"
	OpenRowset    Statement = "OPENROWSET"
	// ExternalTable is a T-SQL external table that is read as OPENROWSET is, and HadoopTable one that PolyBase reads.
	ExternalTable Statement = "external table"
	HadoopTable   Statement = "Hadoop external table"
	Insert        Statement = "INSERT"
	LoadCommand   Statement = "load"
)

// IsRowset reports whether the statement gives a query typed columns, which are all checked.
func (s Statement) IsRowset() bool { return s == OpenRowset || s == ExternalTable || s == HadoopTable }

// Load says which files to read, how to turn their records into rows, and what to do with bad ones.
type Load struct {
	// ChangedBefore counts the rows that a MERGE has updated and deleted, which its triggers see in @@ROWCOUNT too.
	ChangedBefore int64

	Statement Statement
	Dialect   dialect.Dialect
	Input     Input
	Format    Format
	// Fields are what the load reads from each record: the slots of its columns' expressions.
	// Each is checked, whether or not a column uses it.
	Fields []Field
	// Omitted are the fields, by Position or else by Name, that the user knows to be unread: no UnreadValue hazard.
	Omitted []Field
	// Target is nil when the rows stream to a query.
	Target  *catalog.Table
	Columns []Column
	// Distinct, unless nil, passes over a row that agrees with an earlier one in all of these. They read Fields.
	Distinct []expr.Expr
	Policy   Policy
	// Redirect, when set, says which rows are rejected. The policy's MaxRejects is then its REJECT LIMIT.
	Redirect *Redirect
	// Settings and Rules govern the conversion of fields. Under Settings.Exact a hazard costs no row.
	Settings value.Settings
	Rules    convert.Rules
	// Hazards are those that this statement's server has, so those that the load looks for.
	Hazards fault.Hazards
	// ServerRowTerminator is the one line ending that the server takes, for the LineEnding hazard.
	ServerRowTerminator string
	// Limit ends a streamed load after so many rows; 0 reads them all.
	Limit int64
	// Verb names the statement that writes the rows, such as "MERGE"; "" is INSERT.
	Verb string
	// DryRun checks every row and writes none.
	DryRun bool
	// Options are all the statement's options as it would write them, defaults filled in, for EXPLAIN.
	Options []Option

	Stage StageRules // what only a load from a stage has
	Bulk  BulkRules  // what only a T-SQL load has
}

// Writes is the verb that a constraint's error names.
func (p *Load) Writes() string { return cmp.Or(p.Verb, "INSERT") }

// Option is one option in force.
type Option struct {
	Name, Value string
	Written     bool
}

// Field is one value taken from a record or from its file.
type Field struct {
	// Position is the field's place in a delimited record, from 1. In JSON and Parquet, 1 is the whole record.
	Position int
	// Name finds the field by its header or top-level key instead; a miss is NULL.
	Name string
	// IgnoreCase and IgnoreSpaces loosen that match; the spaces are those around the name.
	IgnoreCase, IgnoreSpaces bool
	// Label names a field that feeds no column, in reports.
	Label string
	// Path walks into a JSON or Parquet record instead, as in $.a.b[0].
	Path string
	// NotNull rejects a record that has no value for the field. It is a fault in the file.
	NotNull bool
	// CastToNumber is set on a VARIANT that is read only to be cast to a number.
	CastToNumber bool
	// Metadata takes a fact about the file or record instead.
	Metadata Metadata
	// Type is what the field's text is converted to, by the load's rules and not CAST's.
	// Where rows come from a query, it is the type that they already have, and Name is only a label.
	Type value.Type
	// Rules, DateOrder and Model, when set, replace the load's for this field. Model is a date or time format model.
	Rules            *convert.Rules
	DateOrder, Model string
}

// Metadata is a fact about a record that is not in it.
type Metadata uint8

const (
	NoMetadata Metadata = iota
	FileName            // storage.File's Name
	FileURL
	FileBaseName
	FileWildcard // the text that wildcard number Position matched
	FileRowNumber
	FileContentKey
	FileLastModified
	ScanStartTime
	FilePartition // the values of an external table's partition
	RecordObject  // all of a delimited record's fields, as the members c1, c2, ...
)

// Column is one value of the resulting row. A load into a table has one for each of its columns, in order.
type Column struct {
	Name string
	Type value.Type
	// Value reads Fields through expr.Slot. A bare slot of the column's own type is the fast path.
	// Any other expression must have the column's type. When nil, the column takes its computed
	// value, its next identity, its default or NULL. An identity column with a Value keeps that value.
	Value expr.Expr
	// DefaultWhenNull gives a NULL the column's default.
	DefaultWhenNull bool
	// Default, when set, replaces the table's default. It has no slots.
	Default expr.Expr
}

// TableRules are the expressions in a table's definition, bound. Their slots are the table's columns.
type TableRules struct {
	// Defaults and Computed are empty, or have an entry of the column's type, or nil, for each column.
	Defaults, Computed []expr.Expr
	// Checks are the enforced CHECK constraints.
	Checks []Check
}

// CallsFunctions reports whether any rule calls a function of the user's.
func (r *TableRules) CallsFunctions() bool {
	calls := func(e expr.Expr) bool {
		return e != nil && expr.Any(e, func(node expr.Expr) bool {
			call, ok := node.(*expr.Call)
			return ok && call.Body != nil
		})
	}
	return slices.ContainsFunc(r.Defaults, calls) || slices.ContainsFunc(r.Computed, calls) ||
		slices.ContainsFunc(r.Checks, func(c Check) bool { return calls(c.Condition) })
}

// Check is a CHECK constraint, which a row breaks when Condition is false.
type Check struct {
	Constraint *catalog.Constraint
	Condition  expr.Expr
}

// Policy says what bad rows cost.
type Policy struct {
	// MaxRejects is how many rejected rows the whole load tolerates; Unlimited for any number.
	MaxRejects int64
	// RejectPercent, where RejectSample is above 0, is the share of rejects that an Unlimited load tolerates.
	// It is checked after every RejectSample rows, and after the last.
	RejectPercent float64
	RejectSample  int64
	// Implicit is set when the script did not write that tolerance, so rows lost to it count as dropped.
	Implicit bool
	// FatalKinds and FatalDetails are the faults that end the load whatever it tolerates, when they are a row's first.
	FatalKinds   []fault.Kind
	FatalDetails []fault.Detail
	// Inserting is for an INSERT that reads files:
	// only a fault in the file is tolerated, and any other fails as an INSERT does.
	Inserting bool
	// EndsFile passes over the rest of a file at its first bad record, and keeps the rows before that.
	EndsFile bool
	// ParsingFirst lets a malformed second row take the blame for a first row that does not convert,
	// as a header does not.
	ParsingFirst bool
	// SkipFile drops a file, and not the load, at SkipFileAt rejects. A SkipFilePercent above 0 sets
	// that count to a share of the file's rows instead. MaxRejects is then not consulted.
	SkipFile        bool
	SkipFileAt      int64
	SkipFilePercent float64
	// BatchSize commits after so many records, skipped and rejected ones included; 0 commits once.
	BatchSize int64
	// KeepPartial commits the rows before the reject that ends the load.
	KeepPartial bool
	// SkipChecks leaves CHECK and foreign keys unchecked.
	SkipChecks   bool
	FireTriggers bool
	// InsteadOf is set where the rows go to an INSTEAD OF trigger, and not to the table.
	InsteadOf bool
	// Truncate cuts over-long text instead of rejecting it.
	Truncate bool
}

// Unlimited tolerates any number of rejects.
const Unlimited = -1

// IsFatal reports whether a row whose first fault is f ends the load.
func (p *Policy) IsFatal(f *fault.Fault) bool {
	return slices.Contains(p.FatalKinds, f.Kind) || slices.Contains(p.FatalDetails, f.Detail)
}

// ErrorLimit is the number of rejects at which a file of so many rows is given up.
func (p *Policy) ErrorLimit(rows int64) int64 {
	switch {
	case p.SkipFile && p.SkipFilePercent > 0:
		return max(1, int64(float64(rows)*p.SkipFilePercent/100))
	case p.SkipFile:
		return p.SkipFileAt
	case p.MaxRejects == Unlimited:
		return max(1, rows)
	}
	return p.MaxRejects + 1
}
