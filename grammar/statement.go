package grammar

import (
	"slices"
)

// statementRule parses the statement that starts at the cursor.
type statementRule func(cursor) Statement

// as is the rule that a participle struct describes.
func as[T any, P interface {
	*T
	Statement
}](c cursor) Statement {
	return P(required[T](c))
}

// statement returns nil when none starts here. It leaves the semicolon.
func (c cursor) statement() Statement {
	rule := c.rule()
	if rule == nil {
		return nil
	}
	start, outer := c.Peek().Pos, c.lacking()
	c.setLacking(lacking{})
	c.descend()
	s := rule(c)
	if c.at("->") {
		c.takeGap(&pipeGaps)
	}
	c.ascend()
	*s.bounds() = place{start, c.Peek().Pos}
	if _, merge := s.(*Merge); merge && c.tsql() && !c.at(";") && (c.Peek().EOF() || c.at("END") || c.rule() != nil) {
		c.refuse(unterminatedMerge.New().At(s.Span()).WithHint("end the MERGE with a semicolon"))
	}
	own := c.lacking()
	c.setLacking(outer)
	if own.what != "" {
		return refusing(s, own.what, c.spanOf(own))
	}
	return s
}

// rule chooses by the first word, so that only the statements in use have their parsers built.
func (c cursor) rule() statementRule {
	if !c.tsql() && c.ahead(1).Value == ":=" {
		return as[Assign]
	}
	switch c.Peek().Value {
	case "SELECT", "(":
		return func(c cursor) Statement { return c.query() }
	case "WITH":
		return cursor.withStatement
	case "INSERT":
		return cursor.insert
	case "UPDATE":
		if c.at("UPDATE", "STATISTICS") {
			return cursor.housekeeping
		}
		return as[Update]
	case "DELETE":
		return as[Delete]
	case "MERGE":
		return as[Merge]
	case "TRUNCATE":
		if c.at("TRUNCATE", "MATERIALIZED", "VIEW") && !c.tsql() {
			return unsupported(3)
		}
		return as[Truncate]
	case "ALTER":
		if c.at("ALTER", "SESSION") && !c.at("ALTER", "SESSION", "POLICY") && !c.tsql() {
			return as[AlterSession]
		}
		return cursor.definition
	case "CREATE", "DROP":
		return cursor.definition
	case "COMMIT", "ROLLBACK":
		return cursor.transaction
	case "GRANT", "REVOKE":
		return cursor.permission
	case "EXPLAIN":
		return as[Explain]
	}
	if c.tsql() {
		return c.tsqlRule()
	}
	return c.snowflakeRule()
}

func (c cursor) snowflakeRule() statementRule {
	next := c.ahead(1)
	switch c.Peek().Value {
	case "COPY":
		target := c.ahead(2)
		if target.Type == tokenStage || target.Type == tokenString || target.Type == tokenURL || target.Value == "?" {
			return as[Unload]
		}
		if next.Value == "FILES" {
			return as[CopyFiles]
		}
		return as[CopyInto]
	case "PUT":
		return as[Put]
	case "GET":
		return as[Get]
	case "LIST", "LS":
		return as[List]
	case "REMOVE", "RM":
		return as[Remove]
	case "SHOW":
		return cursor.show
	case "DESCRIBE", "DESC":
		return cursor.describe
	case "USE":
		named := (next.Value == "ROLE" || next.Value == "WAREHOUSE") && isName(c.ahead(2))
		if named || c.at("USE", "SECONDARY", "ROLES") {
			return cursor.housekeeping
		}
		return as[Use]
	case "COMMENT":
		return as[Comment]
	case "UNDROP", "DEFINE":
		return cursor.ofAnyKind
	case "EXECUTE":
		if rule := c.ruleAmong(snowflakeLacks); rule != nil {
			return rule
		}
	case "START":
		return cursor.transaction
	case "BEGIN":
		if next.EOF() || transactionWords.has(next.Value) && c.ahead(2).Value != ":=" {
			return cursor.transaction
		}
	}
	return c.scriptingRule()
}

// transactionWords follow a BEGIN that opens no block in Snowflake.
var transactionWords = wordSet{";", "TRANSACTION", "WORK", "NAME"}

func (c cursor) tsqlRule() statementRule {
	switch c.Peek().Value {
	case "BULK":
		return as[BulkInsert]
	case "COPY":
		if c.dialect().IsWarehouse() {
			return as[FabricCopy]
		}
	case "USE":
		return as[Use]
	case "SAVE":
		return cursor.transaction
	case "BEGIN":
		if isOneOf(c.ahead(1).Value, "TRAN", "TRANSACTION", "DISTRIBUTED") {
			return cursor.transaction
		}
		if c.at("BEGIN", "DIALOG") || c.at("BEGIN", "CONVERSATION") {
			return unsupported(2)
		}
	case "DENY":
		return cursor.permission
	case "ENABLE", "DISABLE":
		if c.ahead(1).Value == "TRIGGER" {
			return cursor.triggerMode
		}
	case "DBCC":
		if c.ahead(1).Value == "CHECKIDENT" {
			return as[CheckIdent]
		}
		return cursor.console
	case "CHECKPOINT", "RECONFIGURE", "BACKUP", "REVERT", "KILL":
		return cursor.housekeeping
	case "ADD":
		kind, _ := c.kindAt(1)
		if slices.Contains([]Kind{"SIGNATURE", "COUNTER SIGNATURE", "SENSITIVITY CLASSIFICATION"}, kind) {
			return cursor.housekeeping
		}
	case "CLOSE":
		if c.at("CLOSE", "ALL", "SYMMETRIC", "KEYS") {
			return cursor.housekeeping
		}
	case "RENAME":
		if c.at("RENAME", "OBJECT") {
			return cursor.renameObject
		}
		return c.ruleAmong(tsqlLacks)
	case "END", "GET", "MOVE", "READTEXT", "RECEIVE", "RESTORE", "SEND", "SETUSER", "SHUTDOWN",
		"UPDATETEXT", "WRITETEXT":
		if rule := c.ruleAmong(tsqlLacks); rule != nil && !c.atLabel() {
			return rule
		}
	}
	return c.batchRule()
}

// The first words of the vendors' statements that no rule reads.
var (
	snowflakeLacks = phrases(`EXECUTE ALERT, EXECUTE CODE BUNDLE, EXECUTE DBT PROJECT, EXECUTE DCM PROJECT,
		EXECUTE EXPERIMENT, EXECUTE INFERENCE JOB SERVICE, EXECUTE JOB SERVICE, EXECUTE NOTEBOOK, EXECUTE SERVICE,
		EXECUTE STREAMLIT`)
	tsqlLacks = phrases(`END CONVERSATION, GET CONVERSATION GROUP, MOVE CONVERSATION, READTEXT, RECEIVE,
		RENAME DATABASE, RESTORE, SEND ON CONVERSATION, SETUSER, SHUTDOWN, UPDATETEXT, WRITETEXT`)
)

// ruleAmong returns the rule that passes over one of these statements, or nil if none starts here.
func (c cursor) ruleAmong(lacked func() map[string]bool) statementRule {
	_, words := c.phraseAt(0, func(phrase string) bool { return lacked()[phrase] })
	if words == 0 {
		return nil
	}
	return unsupported(words)
}

// ofAnyKind passes over a statement whose first word is followed by a kind of object.
func (c cursor) ofAnyKind() Statement {
	if _, words := c.kindAt(1); words == 0 {
		c.failAhead(1)
	}
	return c.unsupported(1)
}

func unsupported(words int) statementRule {
	return func(c cursor) Statement { return c.unsupported(words) }
}

// withStatement reads common table expressions and the statement that uses them.
func (c cursor) withStatement() Statement {
	for _, definition := range inlineDefinitions {
		if !c.tsql() && c.atForm(definition.form) {
			c.skipBody()
			return &Unsupported{What: definition.what}
		}
	}
	with := own[With](c)
	if !isOneOf(c.Peek().Value, "SELECT", "(", "INSERT", "UPDATE", "DELETE", "MERGE") {
		c.fail()
	}
	s := c.rule()(c)
	switch s := s.(type) {
	case *Query:
		s.With = with
	case *Insert:
		s.With = with
	case *Update:
		s.With = with
	case *Delete:
		s.With = with
	case *Merge:
		s.With = with
	}
	return s
}

// endStatement passes over semicolons. Snowflake needs one before another statement.
func (c cursor) endStatement() {
	if !c.at(";") && !c.Peek().EOF() && (!c.tsql() || !c.at("END") && c.rule() == nil) {
		c.fail()
	}
	if c.at("WITH") && isName(c.ahead(1)) && (c.ahead(2).Value == "AS" || c.ahead(2).Value == "(") {
		c.refuse(unterminatedBeforeWith.New().WithHint("end the statement before WITH with a semicolon"))
	}
	c.skipSemicolons()
}

func (c cursor) skipSemicolons() {
	for c.take(";") {
	}
}
