package grammar

// Insert takes its rows from exactly one of Values, Query, DefaultValues and Exec.
type Insert struct {
	statement
	With          *With
	Overwrite     bool
	Table         *Name
	Hints         *OptionList
	Columns       []Ident
	Output        *Output
	Values        *Values
	Query         *Query
	DefaultValues bool
	// Exec is the EXEC whose result is inserted. The interpreter runs it.
	Exec     Statement
	Redirect *Redirect
	// QueryHints are those that follow Values.
	QueryHints *OptionList
}

func (c cursor) insert() Statement {
	if !c.tsql() && c.ahead(1).Value != "INTO" && c.atForm(multiInsertHead) {
		return c.multiInsert()
	}
	if c.tsql() && c.ahead(1).Value == "BULK" {
		return as[InsertBulk](c)
	}
	c.Next()
	if c.at("TOP") {
		c.takeGap(&insertGaps)
	}
	s := &Insert{Overwrite: c.take("OVERWRITE")}
	if !c.take("INTO") && s.Overwrite {
		c.fail()
	}
	s.Table = own[Name](c)
	if c.at("WITH", "(") {
		c.Next()
		s.Hints = own[OptionList](c)
	}
	if c.at("(") && isName(c.ahead(1)) {
		s.Columns = c.columnList()
	}
	if c.atOutput() {
		s.Output = own[Output](c)
	}
	c.insertSource(s)
	if c.atRedirect() {
		s.Redirect = own[Redirect](c)
	}
	return s
}

func (c cursor) insertSource(s *Insert) {
	switch {
	case c.at("VALUES"):
		s.Values = c.values()
		if c.tsql() && c.take("OPTION") {
			s.QueryHints = own[OptionList](c)
		}
	case c.take("DEFAULT"):
		c.expect("VALUES")
		s.DefaultValues = true
	case c.at("EXEC"), c.at("EXECUTE"):
		s.Exec = c.single().Statements[0]
	default:
		s.Query = c.query()
	}
}

func (c cursor) columnList() []Ident {
	c.expect("(")
	list := make([]Ident, 0, c.itemsAhead())
	for more := true; more; more = c.take(",") {
		if !isName(c.Peek()) {
			c.fail()
		}
		column := c.ident()
		if c.at(".") && c.tsql() { // the server takes no notice of what qualifies a column here
			c.Next()
			column = own[Name](c).Last()
		}
		list = append(list, column)
	}
	c.expect(")")
	return list
}
