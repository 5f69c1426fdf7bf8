package script

import (
	"copyinto/grammar"
	"copyinto/planner/scope"
)

// resolveNames fills in the names that IDENTIFIER() and TABLE() take from variables, and the locations that are bound.
func (in *Interpreter) resolveNames(stmt grammar.Statement) error {
	if !in.language().namesFromVariables {
		return nil
	}
	switch stmt.(type) {
	case *grammar.CreateProcedure, *grammar.CreateTask, *grammar.ModifyTask, *grammar.Declare, *grammar.Assign:
		return nil // what is inside is resolved when it runs
	case *grammar.Put, *grammar.Get, *grammar.List, *grammar.Remove, *grammar.CopyInto, *grammar.Unload,
		*grammar.CopyFiles:
		return in.resolveNamesIn(stmt, in)
	}
	if !grammar.Mentions(grammar.Text(in.frame.source, stmt), "IDENTIFIER", "TABLE") {
		return nil
	}
	return in.resolveNamesIn(stmt, in)
}

func (in *Interpreter) resolveNamesIn(n grammar.Node, known scope.Variables) (err error) {
	grammar.Walk(n, func(n grammar.Node) bool {
		if err != nil {
			return false
		}
		switch n := n.(type) {
		case *grammar.Name:
			err = in.resolveName(n, known)
		case *grammar.Location:
			err = in.resolve(n, n.Variable, known, n.Set)
		}
		return err == nil
	})
	return err
}

func (in *Interpreter) resolveName(name *grammar.Name, known scope.Variables) error {
	return in.resolve(name, name.Variable, known, func(text string) error { return name.Set(in.dialect(), text) })
}

// resolve hands set the text of the variable that a node stands for, if there is one.
func (in *Interpreter) resolve(
	n grammar.Node, v *grammar.Variable, known scope.Variables, set func(text string) error,
) error {
	if v == nil {
		return nil
	}
	d, ok := known.Lookup(v.Name)
	if !ok {
		return in.variables.undefined(v.Name).At(n.Span())
	}
	text, err := in.values.textOf(d)
	if err != nil {
		return err
	}
	if set(text) != nil {
		return errBadIdentifier.New(text).At(n.Span())
	}
	return nil
}
