package precheck

import (
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

func compileError(number int, text string) *diag.Kind {
	return &diag.Kind{TSQL: diag.TSQL{Number: number, Level: 15, State: 1, Text: text, Reach: diag.ReachCompile}}
}

var (
	errNotFirst     = compileError(111, "'{1}' must be the first statement in a query batch.")
	errNoLabel      = compileError(133, "A GOTO statement references the label '{1}' but the label has not been declared.")
	errSecondLabel  = compileError(132, "The label '{1}' has already been declared. Label names must be unique within a query batch or stored procedure.")
	errRedeclared   = compileError(134, "The variable name '{1}' has already been declared. Variable names must be unique within a query batch or stored procedure.")
	errStrayBreak   = compileError(135, "Cannot use a BREAK statement outside the scope of a WHILE statement.")
	errStrayNext    = compileError(136, "Cannot use a CONTINUE statement outside the scope of a WHILE statement.")
	errMixedSelect  = compileError(141, "A SELECT statement that assigns a value to a variable must not be combined with data-retrieval operations.")
	errReturnValue  = compileError(178, "A RETURN statement with a return value cannot be used in this context.")
	errStrayRethrow = compileError(10704, "To rethrow an error, a THROW statement must be used inside a CATCH block. Insert the THROW statement inside a CATCH block, or add error parameters to the THROW statement.")
	errUndeclared   = &diag.Kind{TSQL: diag.TSQL{Number: 137, Level: 15, State: 2,
		Text: `Must declare the scalar variable "{1}".`, Reach: diag.ReachCompile}}
	errSecondTemporary = &diag.Kind{TSQL: diag.TSQL{Number: 2714, Level: 16, State: 1,
		Text: "There is already an object named '{1}' in the database.", Reach: diag.ReachCompile}}
	errNotAlone  = &diag.Kind{Text: "the server refuses {1} unless it is alone in its batch"}
	errSwallowed = &diag.Kind{Text: "this statement is part of procedure {1}, and does not run now"}
)

// nesting is what encloses a statement.
type nesting struct {
	top           grammar.Statement
	loop, handler bool
}

func (o *Outline) visit(n grammar.Node, in nesting) {
	grammar.Walk(n, func(n grammar.Node) bool { return o.node(n, in) })
}

func (o *Outline) body(body grammar.Body, in nesting) {
	for _, stmt := range body.Statements {
		o.visit(stmt, in)
	}
}

// node checks one node, and reports whether the walk should go on into it.
func (o *Outline) node(n grammar.Node, in nesting) bool {
	if o.context.ReadOnly != nil {
		o.checkWrite(n)
	}
	switch n := n.(type) {
	case *grammar.Loop:
		o.visit(n.While, in)
		in.loop = true
		o.body(n.Body, in)
		return false
	case *grammar.Try:
		o.body(n.Body, in)
		in.handler = true
		o.body(n.Catch, in)
		return false
	case *grammar.CreateProcedure:
		o.routine(n, n == in.top, n.Parameters, n.Body)
		return false
	case *grammar.CreateTrigger:
		o.routine(n, n == in.top, nil, n.Body)
		return false
	case *grammar.CreateDDLTrigger:
		o.routine(n, n == in.top, nil, n.Body)
		return false
	case *grammar.CreateTSQLFunction:
		o.function(n, n == in.top)
		return false
	case *grammar.Unsupported:
		if n == in.top {
			in.top = n.Original()
		}
		o.visit(n.Original(), in)
	case *grammar.Declaration:
		o.declare(n)
		return false
	case *grammar.Exec: // its arguments' names are the callee's
		if n.Status != nil {
			o.use(n.Status.Name, n.Status)
		}
		for _, arg := range n.Args {
			o.visit(arg.Value, in)
		}
		return false
	case *grammar.Insert, *grammar.Update, *grammar.Delete: // scripts hold these by the hundred thousand
		return strings.Contains(o.text(n), "@")
	case *grammar.Literal:
		return false
	case *grammar.Name: // a table variable is looked up with the tables
		return false
	case *grammar.Variable:
		o.use(n.Name, n)
	case *grammar.VariableName:
		o.use(n.Text, n)
	case *grammar.Select:
		o.checkAssignments(n)
		if n.Into != nil {
			o.create(n.Into)
		}
	case *grammar.CreateTable:
		o.create(n.Name)
	case grammar.Statement:
		o.checkPlace(n, in)
	}
	return true
}

func (o *Outline) checkPlace(stmt grammar.Statement, in nesting) {
	if what := batchOpener(stmt); what != "" && stmt != in.top {
		o.warn(errNotAlone.New(what).WithHint("run it as a string: EXEC('"+what+" ...')"), stmt)
	}
	switch stmt := stmt.(type) {
	case *grammar.Jump:
		switch {
		case stmt.Verb == "GOTO":
			o.jumps = append(o.jumps, stmt)
		case !in.loop && stmt.Verb == "BREAK":
			o.refuse(errStrayBreak.New(), stmt)
		case !in.loop:
			o.refuse(errStrayNext.New(), stmt)
		}
	case *grammar.Label:
		if !add(&o.labels, stmt.Name.Text) {
			o.refuse(errSecondLabel.New(stmt.Name.Text), stmt)
		}
	case *grammar.Throw:
		if stmt.Args == nil && !in.handler {
			o.refuse(errStrayRethrow.New(), stmt)
		}
	case *grammar.Return:
		if stmt.Value != nil && !o.context.Procedure {
			o.refuse(errReturnValue.New(), stmt)
		}
	}
}

// add reports whether the name is new to the set.
func add(set *map[string]bool, name string) bool {
	if *set == nil {
		*set = map[string]bool{}
	}
	name = strings.ToUpper(name)
	known := (*set)[name]
	(*set)[name] = true
	return !known
}

func (o *Outline) declare(d *grammar.Declaration) {
	if d.Cursor != nil {
		o.visit(d.Cursor, nesting{})
		return
	}
	if d.Value != nil {
		o.visit(d.Value, nesting{})
	}
	if !add(&o.variables, d.Name.Text) {
		o.refuse(errRedeclared.New(d.Name.Text).WithHint("start a new batch with GO, or use SET"), d)
	}
	o.Declarations = append(o.Declarations, d)
}

// create refuses a second #table of one name, as SQL Server does even if the first is dropped or never made.
func (o *Outline) create(table *grammar.Name) {
	name := table.Last().Text
	if o.context.Dialect != dialect.SQLServer || !strings.HasPrefix(name, "#") {
		return
	}
	if !add(&o.temporaries, name) {
		const hint = "a batch or a procedure may create a #table only once, even in branches or after a DROP: " +
			"create it once and INSERT, or use another name"
		o.refuse(errSecondTemporary.New(name).WithHint(hint), table)
	}
}

func (o *Outline) use(name string, n grammar.Node) {
	if !strings.HasPrefix(name, "@") || strings.HasPrefix(name, "@@") || o.variables[strings.ToUpper(name)] ||
		o.context.Declared != nil && o.context.Declared(name) || o.isReadOnly(name) {
		return
	}
	if !add(&o.undeclared, name) { // once is enough
		return
	}
	known := make([]string, len(o.Declarations))
	for i, d := range o.Declarations {
		known[i] = d.Name.Text
	}
	hint := diag.DidYouMean(name, known)
	if hint == "" || len(name) <= len("@ab") {
		hint = "DECLARE it here: a variable ends at GO, and a string run by EXEC cannot see its caller's"
	}
	o.refuse(errUndeclared.New(name).WithHint(hint), n)
}

func (o *Outline) checkAssignments(s *grammar.Select) {
	for _, item := range s.Items {
		if (item.Assigns == nil) != (s.Items[0].Assigns == nil) || item.Assigns != nil && s.Into != nil {
			o.refuse(errMixedSelect.New(), item)
			return
		}
	}
}

func (o *Outline) routine(stmt grammar.Statement, top bool, parameters []*grammar.Parameter, body grammar.Body) {
	what := "CREATE TRIGGER"
	procedure, isProcedure := stmt.(*grammar.CreateProcedure)
	if isProcedure {
		what = "CREATE/ALTER PROCEDURE"
	}
	if !top || o.context.Procedure || o.count > 1 {
		o.refuse(errNotFirst.New(what).WithHint("put GO on a line before it"), stmt)
	}
	inner := NewOutline(Context{Dialect: o.context.Dialect, Procedure: true, ReadOnly: ReadOnly(parameters)}, o.source)
	for _, p := range parameters {
		add(&inner.variables, p.Name.Text)
	}
	inner.body(body, nesting{})
	inner.Finish()
	o.Errors, o.Warnings = append(o.Errors, inner.Errors...), append(o.Warnings, inner.Warnings...)
	if _, block := body.Statements[0].(*grammar.Block); block && isProcedure && len(body.Statements) > 1 {
		warning := errSwallowed.New(procedure.Name.String()).WithHint("put GO on a line after the procedure's END")
		o.warn(warning, body.Statements[1])
	}
}

// batchOpener names a statement that the server wants alone in its batch.
func batchOpener(stmt grammar.Statement) string {
	switch stmt := stmt.(type) {
	case *grammar.CreateView:
		return "CREATE VIEW"
	case *grammar.CreateNamespace:
		if stmt.Kind == "SCHEMA" {
			return "CREATE SCHEMA"
		}
	}
	return ""
}

func (o *Outline) checkNeighbours(stmt grammar.Statement) {
	if o.count == 0 {
		return
	}
	if what := batchOpener(stmt); what != "" {
		o.warn(errNotAlone.New(what).WithHint("put GO on a line before it and after it"), stmt)
	} else if view, ok := o.previous.(*grammar.CreateView); ok && o.count == 1 {
		o.warn(errNotAlone.New("CREATE VIEW").WithHint("put GO on a line after it"), view)
	}
}
