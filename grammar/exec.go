package grammar

// Exec is EXEC with a procedure. Status is the variable that takes its return value.
type Exec struct {
	statement
	Status    *Variable
	Procedure *Name
	Args      []*ExecArg
}

// ExecArg is an argument of EXEC. A bare word in Value stands for a string.
type ExecArg struct {
	extent
	Name   *Variable
	Value  Expr
	Output bool
}

// ExecText runs text as SQL: T-SQL's EXEC(...), or Snowflake's EXECUTE IMMEDIATE.
type ExecText struct {
	statement
	Text  Expr   `parser:"'EXECUTE' 'IMMEDIATE' @@"`
	Using []Expr `parser:"('USING' '(' @@ (',' @@)* ')')?"`
}

func (c cursor) exec() Statement {
	switch c.ahead(1).Value {
	case "(":
		return c.execText()
	case "AS":
		return c.housekeeping()
	}
	c.Next()
	return c.procedureCall()
}

func (c cursor) execText() Statement {
	c.Next()
	c.expect("(")
	s := &ExecText{Text: c.expr()}
	if !c.takeGap(&execTextGaps) {
		c.expect(")")
	}
	c.execOptions()
	return s
}

func (c cursor) execOptions() {
	if c.at("WITH") && !c.takeGap(&afterExecGaps) {
		c.take("WITH", "RECOMPILE")
	}
}

// procedureCall reads what follows EXEC.
func (c cursor) procedureCall() Statement {
	s := &Exec{Status: c.assignee(), Procedure: own[Name](c)}
	if c.ahead(1).Type == tokenNumber {
		c.takeGap(&procedureNumberGaps)
	}
	if !c.atLabel() && c.Peek().Type != tokenClause && !c.at("(") {
		s.Args = c.execArguments()
	}
	c.execOptions()
	return s
}

// assignee reads a variable and the = after it, or returns nil.
func (c cursor) assignee() *Variable {
	if c.Peek().Type != tokenVariable || c.ahead(1).Value != "=" {
		return nil
	}
	v := c.variable()
	c.Next()
	return v
}

func (c cursor) execArguments() (args []*ExecArg) {
	for more := true; more; more = c.take(",") {
		start := c.offset()
		arg := &ExecArg{Name: c.assignee(), Value: c.optionalExpr()}
		switch {
		case arg.Value == nil && arg.Name == nil && args == nil:
			return nil
		case arg.Value == nil:
			c.fail()
		}
		arg.Output = c.take("OUTPUT") || c.take("OUT")
		arg.span = c.since(start)
		args = append(args, arg)
	}
	return args
}
