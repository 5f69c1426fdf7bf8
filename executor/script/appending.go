package script

import (
	"context"
	"strings"

	"copyinto/grammar"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// A script that builds a text piece by piece would copy all of it for each piece. So once the text is long, the
// expression is evaluated with a short mark in its place, and what follows the mark is appended.

const (
	// shortestAppended is past the length at which T-SQL cuts text that is not of a max type.
	shortestAppended = 8001
	standInName      = ":(text)"
	standInMark      = "4f1c9e07b3a85d62"
)

// appendTo makes an assignment that only adds to a long text. It reports false, with v unchanged, for any other.
func (in *Interpreter) appendTo(ctx context.Context, v *variable, x grammar.Expr) bool {
	if v.Type.Kind != value.Text || len(v.Value.Text()) < shortestAppended || in.survey != nil {
		return false
	}
	head := firstPiece(x)
	if in.variableOf(head) != v {
		return false
	}
	standIn := &variable{Datum: v.Datum, carries: v.carries}
	standIn.Value = value.OfText(standInMark)
	defer in.frame.pushScope(variables{key(standInName): standIn})()
	d, err := in.eval(ctx, grammar.Replace(x, func(part grammar.Expr) grammar.Expr {
		if part != head {
			return nil
		}
		return &grammar.Variable{Name: standInName}
	}))
	// Where + adds numbers, or a piece is NULL, the mark does not come through.
	if err != nil || d.Type.Kind != value.Text || in.variables.set(standIn, d) != nil {
		return false
	}
	added, isMarked := strings.CutPrefix(standIn.Value.Text(), standInMark)
	length := len(v.Value.Text()) + len(added)
	if !isMarked || length > function.LongestText || v.Type.Length > 0 && length > v.Type.Length {
		return false
	}
	v.append(added)
	v.carries = standIn.carries
	return true
}

// firstPiece returns the operand with which a concatenation starts.
func firstPiece(x grammar.Expr) grammar.Expr {
	switch x := x.(type) {
	case *grammar.Binary:
		if x.Op == "+" || x.Op == "||" {
			return firstPiece(x.Left)
		}
	case *grammar.Call:
		keepsFirst := x.Name == "CONCAT" || x.Name == "COALESCE" || x.Name == "ISNULL" || x.Name == "NVL"
		if keepsFirst && x.Qualifier == nil && len(x.Args) > 0 {
			return firstPiece(x.Args[0])
		}
	}
	return x
}

// variableOf returns the variable that an expression is, or nil.
func (in *Interpreter) variableOf(x grammar.Expr) *variable {
	switch x := x.(type) {
	case *grammar.Variable:
		return in.frame.find(x.Name)
	case *grammar.ColumnRef:
		if in.frame.scripting {
			return in.frame.find(x.Name.String())
		}
	}
	return nil
}

// append leaves the bytes of earlier values as they are, so whatever holds one keeps it.
func (v *variable) append(text string) {
	if v.built == nil || v.built.String() != v.Value.Text() {
		v.built = &strings.Builder{}
		v.built.WriteString(v.Value.Text())
	}
	v.built.WriteString(text)
	v.Value = value.OfText(v.built.String())
}
