// Package precheck makes the checks that a server makes of a batch or a block before it runs any of it.
package precheck

import (
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// Context is where a run of statements stands.
type Context struct {
	Dialect dialect.Dialect
	// Declared reports whether a variable exists already, as a parameter does. It may be nil.
	Declared func(name string) bool
	// Procedure is set for the body of one.
	Procedure bool
	// ReadOnly names the table-valued parameters.
	ReadOnly []string
}

// Outline gathers what must be known of a batch before it runs. Statements are added
// one by one, so that a long batch's trees need not be held.
type Outline struct {
	// Declarations are T-SQL's variables, which belong to the whole batch wherever they are declared.
	Declarations []*grammar.Declaration
	// Errors stop the batch from running. The server would refuse Warnings too, but their meaning is plain.
	Errors, Warnings []*diag.Error

	context     Context
	source      *diag.Source
	variables   map[string]bool
	undeclared  map[string]bool
	temporaries map[string]bool
	labels      map[string]bool
	jumps       []*grammar.Jump
	previous    grammar.Statement
	count       int
}

// NewOutline starts the outline of a source's statements.
func NewOutline(context Context, source *diag.Source) *Outline {
	return &Outline{context: context, source: source}
}

// HasLabels reports whether a GOTO could go back to an earlier statement.
func (o *Outline) HasLabels() bool { return len(o.labels) > 0 }

// Add takes the next statement.
func (o *Outline) Add(stmt grammar.Statement) {
	if !o.context.Dialect.IsTSQL() {
		o.checkOutsideBlock(stmt)
		return
	}
	o.checkNeighbours(stmt)
	o.previous = stmt
	o.count++
	o.visit(stmt, nesting{top: stmt})
}

// Finish makes the checks that need the whole batch.
func (o *Outline) Finish() {
	for _, jump := range o.jumps {
		if !o.labels[strings.ToUpper(jump.Label.Text)] {
			o.refuse(errNoLabel.New(jump.Label.Text), jump)
		}
	}
}

// Check returns all that is wrong with a parsed source, for a tool that does not run it.
func Check(d dialect.Dialect, source *diag.Source, statements []grammar.Statement) (errors, warnings []*diag.Error) {
	o := NewOutline(Context{Dialect: d}, source)
	for _, stmt := range statements {
		o.Add(stmt)
	}
	o.Finish()
	return o.Errors, o.Warnings
}

func (o *Outline) text(n grammar.Node) string { return o.source.Text[n.Span().Start:n.Span().End] }

func (o *Outline) place(err *diag.Error, n grammar.Node) *diag.Error {
	err.Source = o.source
	return err.At(n.Span())
}

func (o *Outline) refuse(err *diag.Error, n grammar.Node) {
	o.Errors = append(o.Errors, o.place(err, n))
}

func (o *Outline) warn(err *diag.Error, n grammar.Node) {
	o.Warnings = append(o.Warnings, o.place(err, n))
}

// checkOutsideBlock refuses Snowflake Scripting's statements where only SQL may stand.
func (o *Outline) checkOutsideBlock(stmt grammar.Statement) {
	switch stmt.(type) {
	case *grammar.Declare, *grammar.Assign, *grammar.If, *grammar.Loop, *grammar.For, *grammar.Jump, *grammar.Return,
		*grammar.Raise, *grammar.Nothing, *grammar.CursorAction, *grammar.Fetch:
		first := grammar.Tokens(o.context.Dialect, o.text(stmt))[0]
		o.refuse(grammar.Syntax.New(first.Text).WithHint("put the statement inside BEGIN ... END"), stmt)
	}
}

// MentionsLoad reports whether text, which need not parse, has the opening words of a load.
func MentionsLoad(d dialect.Dialect, text string) bool {
	previous := ""
	for _, token := range grammar.Tokens(d, text) {
		word := strings.ToUpper(token.Text)
		if phrase := previous + " " + word; phrase == "BULK INSERT" || phrase == "COPY INTO" || phrase == "( BULK" {
			return true
		}
		previous = word
	}
	return false
}

// IsLoad reports whether a statement loads files into a table.
func IsLoad(stmt grammar.Node) bool {
	switch stmt := stmt.(type) {
	case *grammar.CopyInto, *grammar.FabricCopy, *grammar.BulkInsert, *grammar.InsertBulk:
		return true
	case *grammar.AlterObject:
		return stmt.Kind == "PIPE" && stmt.Action == "REFRESH"
	case *grammar.Insert, *grammar.MultiInsert, *grammar.CreateTable, *grammar.Merge, *grammar.Update, *grammar.Query,
		*grammar.CreateExternalTable:
		reads := false
		grammar.Walk(stmt, func(n grammar.Node) bool {
			switch n.(type) {
			case *grammar.OpenRowset, *grammar.StagedFiles:
				reads = true
			}
			return !reads
		})
		return reads
	}
	return false
}
