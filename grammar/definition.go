package grammar

import (
	"slices"
	"strings"
)

var modifiers = phrases(`OR, REPLACE, ALTER, TEMP, TEMPORARY, VOLATILE, LOCAL, GLOBAL, TRANSIENT, SECURE, FORCE,
	SCOPED, RECURSIVE, UNIQUE, CLUSTERED, NONCLUSTERED, COLUMNSTORE`)

// kindPlace says how many tokens ahead a CREATE, ALTER or DROP has its kind.
func (c cursor) kindPlace() int {
	const furthest = 6
	n := 1
	for c.at("CREATE") && n < furthest && modifiers()[c.ahead(n).Value] {
		n++
	}
	return n
}

// definition reads CREATE, ALTER and DROP, choosing the rule by the kind of object.
func (c cursor) definition() Statement {
	verb, n := c.Peek().Value, c.kindPlace()
	kind, words := c.kindAt(n)
	switch {
	case words == 0 && c.atClass(n):
		return c.passOver(verb + " of a class's instance")
	case words == 0:
		c.failAhead(n)
	case c.tsql() && c.at("CREATE", "OR", "REPLACE"):
		c.failAhead(2)
	case c.tsql() && verb == "CREATE" && isOneOf(c.ahead(1).Value, "TEMP", "TEMPORARY", "TRANSIENT", "SCOPED"):
		c.failAhead(1)
	case c.tsql() && verb == "CREATE" && c.ahead(n+words).Value == "IF":
		c.failAhead(n + words)
	case c.tsql() && kind == "FUNCTION" && verb != "DROP":
		return c.tsqlFunction()
	case verb == "CREATE" && isDocumentIndex(kind):
		return c.documentIndex()
	case !c.isStored(kind):
		return c.housekeeping()
	}
	if verb == "CREATE" && kind == "TABLE" {
		return c.creation(kind)
	}
	next := c.wordsAfterName(n + words)
	switch {
	case kind == "TRIGGER" && verb == "DROP" && c.atForm(ddlTriggerChange):
		return required[ChangeDDLTrigger](c)
	case kind == "TRIGGER" && next.start("ON DATABASE", "ON ALL SERVER"):
		return required[CreateDDLTrigger](c)
	case verb == "DROP":
		return c.drop()
	case verb == "ALTER":
		return c.alteration(kind, next)
	case (kind == "SEQUENCE" || kind == "TASK") && next.start("CLONE"):
		return c.passOver("CREATE " + string(kind) + " ... CLONE")
	case kind == "SCHEMA" && c.tsql():
		return c.tsqlSchema()
	}
	return c.creation(kind)
}

// atClass finds one of Snowflake's classes, such as SNOWFLAKE.ML.FORECAST, n tokens ahead.
func (c cursor) atClass(n int) bool {
	classes := []string{
		"ANOMALY_DETECTION", "BUDGET", "CLASSIFICATION", "CUSTOM_CLASSIFIER", "FORECAST", "TOP_INSIGHTS",
	}
	first := c.ahead(n).Value
	return !c.tsql() && (first == "SNOWFLAKE" && c.ahead(n+1).Value == "." || slices.Contains(classes, first))
}

func (c cursor) creation(kind Kind) Statement {
	s := c.creationOf(kind)
	if created, ok := s.(interface{ mergeConditions() }); ok {
		created.mergeConditions()
	}
	return s
}

func (c cursor) creationOf(kind Kind) Statement {
	switch kind {
	case "TABLE", "DYNAMIC TABLE", "EVENT TABLE":
		table := required[CreateTable](c)
		if table.lacksSource() && c.lacking().what == "" {
			c.fail()
		}
		table.Options.Items = slices.Concat(table.Leading.Items, table.Options.Items, table.Trailing.Items)
		return table
	case "VIEW", "MATERIALIZED VIEW":
		view := required[CreateView](c)
		view.Options.Items = slices.Concat(view.Leading.Items, view.Options.Items)
		return view
	case "DATABASE", "SCHEMA":
		return required[CreateNamespace](c)
	case "SEQUENCE":
		return required[CreateSequence](c)
	case "INDEX":
		return required[CreateIndex](c)
	case "FUNCTION":
		return c.function()
	case "TYPE":
		return c.createType()
	case "SYNONYM":
		return required[CreateSynonym](c)
	case "EXTERNAL TABLE":
		return c.createExternalTable()
	case "STREAM":
		return c.createStream()
	case "PIPE":
		return required[CreatePipe](c)
	case "TASK", "TRIGGER", "PROCEDURE":
		return c.routine(kind)
	}
	return required[CreateObject](c)
}

// tsqlSchema reads CREATE SCHEMA. A table or a view that follows it with no semicolon is part of it, and lies in it.
func (c cursor) tsqlSchema() Statement {
	if c.at("CREATE", "SCHEMA", "AUTHORIZATION") {
		return c.passOverBatch("CREATE SCHEMA with no name")
	}
	schema := required[CreateNamespace](c)
	if (c.at("CREATE", "TABLE") || c.at("CREATE", "VIEW")) && c.ahead(3).Value != "." {
		return c.passOverBatch("a table or a view inside CREATE SCHEMA")
	}
	return schema
}

func (c cursor) alteration(kind Kind, action wordRun) Statement {
	switch {
	case c.tsql() && (kind == "VIEW" || kind == "PROCEDURE" || kind == "TRIGGER"):
		return c.creation(kind)
	case kind == "FUNCTION":
		return required[AlterFunction](c)
	case kind == "INDEX" && !c.tsql(), kind == "TYPE":
		c.failAhead(1)
	case kind == "INDEX" && !action.hasPaths():
		return required[AlterIndex](c)
	case kind == "INDEX":
		return c.passOver("a selective XML index")
	case action.start("TRANSFER TYPE ::", "TRANSFER XML SCHEMA"):
		return c.passOver("ALTER SCHEMA ... TRANSFER " + action[1])
	case kind == "EXTERNAL TABLE" && c.tsql():
		c.failAhead(1)
	case kind == "EXTERNAL TABLE" && action.start(registrations...):
		return c.registerFiles()
	case kind == "DYNAMIC TABLE":
		return c.dynamicAlteration(action)
	case kind == "EVENT TABLE":
		c.failAhead(1) // ALTER TABLE changes one
	case kind == "TASK" && action.start("ADD AFTER", "REMOVE AFTER"):
		return required[LinkTask](c)
	case kind == "TASK" && action.start("MODIFY", "REMOVE WHEN"):
		return required[ModifyTask](c)
	case kind == "TASK" && action.start("SET EXECUTE", "UNSET EXECUTE"):
		return c.housekeeping()
	case action.start("RENAME TO", "SWAP WITH", "TRANSFER") && kind != "TABLE":
	case !c.tsql() && action.governs():
		return c.housekeeping()
	case kind == "TABLE" && action.start(wholeTableActions...):
		return c.housekeeping()
	case kind == "TABLE":
		return required[AlterTable](c)
	case slices.Contains([]Kind{"DATABASE", "SCHEMA", "PROCEDURE", "VIEW", "MATERIALIZED VIEW", "STREAM"}, kind):
		return c.housekeeping()
	}
	return required[AlterObject](c)
}

// wholeTableActions are the forms of ALTER TABLE that have no rule of their own.
var wholeTableActions = []string{
	"SPLIT RANGE", "MERGE RANGE", "DROP UNIQUE", "DROP FOREIGN KEY",
	"ENABLE CHANGE_TRACKING", "DISABLE CHANGE_TRACKING", "ENABLE FILETABLE_NAMESPACE", "DISABLE FILETABLE_NAMESPACE",
}

// wordRun is the text of some tokens in a row.
type wordRun []string

// start reports whether the words start with one of the phrases.
func (w wordRun) start(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		words := strings.Fields(phrase)
		return len(w) >= len(words) && slices.Equal(w[:len(words)], words)
	})
}

// hasPaths finds the FOR ( that follows the table's name in the ALTER of a selective XML index.
func (w wordRun) hasPaths() bool {
	i := slices.Index(w, "FOR")
	return i >= 0 && w[i:].start("FOR (")
}

// governs reports whether the action of one of Snowflake's ALTERs concerns tags, policies or monitoring.
func (w wordRun) governs() bool {
	if w.start("ALTER", "MODIFY") && !w.start("MODIFY DATA METRIC") {
		// Pass over the column's name, and what may come before it.
		i := slices.IndexFunc(w[1:], func(word string) bool { return word != "(" && word != "COLUMN" })
		w = w[min(i+2, len(w)):]
	}
	switch {
	case w.start("SET", "UNSET"):
		return w[1:].start("TAG", "CONTACT", "MASKING POLICY", "PROJECTION POLICY", "AGGREGATION POLICY", "JOIN POLICY",
			"FEATURE POLICY", "DCM PROJECT")
	case w.start("ADD", "DROP", "MODIFY"):
		return w[1:].start("ROW ACCESS", "ALL ROW ACCESS", "SEARCH OPTIMIZATION", "DATA METRIC FUNCTION",
			"STORAGE LIFECYCLE POLICY", "PRIVACY POLICY")
	}
	return false
}

// wordsAfterName gives the first tokens after the name that starts n tokens ahead.
func (c cursor) wordsAfterName(n int) (words wordRun) {
	const enough = 8
	start := c.MakeCheckpoint()
	defer c.LoadCheckpoint(start)
	c.skip(n)
	c.existenceTest()
	if isName(c.Peek()) {
		c.name()
	}
	for len(words) < enough && !c.endsAt(0) {
		words = append(words, c.Next().Value)
	}
	c.reached(c.Cursor())
	return words
}

// existenceTest reads IF EXISTS or IF NOT EXISTS.
func (c cursor) existenceTest() (ifExists, ifNotExists bool) {
	if c.take("IF", "EXISTS") {
		return true, false
	}
	return false, c.take("IF", "NOT", "EXISTS")
}
