// Package grammar turns SQL text into syntax trees. It knows spelling, not meaning.
//
// Statements and clauses are participle structs, whose tags are the grammar.
// A rule commits at its first token, so a tag looks ahead explicitly where it
// must, and a syntax error is always at the token where parsing stopped.
// Keywords are captured in upper case.
//
// Expressions and types are read by hand, and so are INSERT and EXEC: scripts hold
// them by the hundred thousand, and participle takes longer over one than running it does.
package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/diag"
)

// Node is any part of a syntax tree.
type Node interface{ Span() diag.Span }

// Statement is a whole statement, always held by pointer. Its span leaves out the semicolon.
type Statement interface {
	Node
	bounds() *place
	isStatement()
}

// place is the position of a node that participle builds.
type place struct{ Pos, EndPos lexer.Position }

func (p *place) Span() diag.Span { return diag.Span{Start: p.Pos.Offset, End: p.EndPos.Column} }

func (p *place) bounds() *place { return p }

type statement struct{ place }

func (*statement) isStatement() {}

// extent is the position of a node that is built by hand.
type extent struct{ span diag.Span }

func (e extent) Span() diag.Span { return e.span }

func (e *extent) cover(span diag.Span) { e.span = span }

// Words is a run of keywords, in upper case with one space between them.
type Words string

// Capture implements participle.Capture.
func (w *Words) Capture(words []string) error {
	*w = Words(strings.TrimSpace(string(*w) + " " + strings.Join(words, " ")))
	return nil
}

// Text returns a node as it was written, with secrets masked.
func Text(source *diag.Source, n Node) string {
	span := n.Span()
	part := diag.Source{Text: source.Text[span.Start:span.End], Secrets: diag.Within(source.Secrets, span, 0)}
	return part.Masked()
}
