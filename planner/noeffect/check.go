package noeffect

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value/types"
)

// vendor is one vendor's places for what both have.
type vendor struct {
	statements, kinds, namespaces, tables, views *Place
	// clauses are the places of what follows the name, for the kinds in which that matters.
	clauses map[grammar.Kind]*Place
}

var tsql = vendor{
	statements: tsqlStatements, kinds: tsqlKinds, namespaces: tsqlNamespaces, tables: tsqlTables, views: tsqlTables,
	clauses: map[grammar.Kind]*Place{"DATABASE": tsqlNamespaces, "SCHEMA": tsqlNamespaces, "TABLE": tsqlTables},
}

var vendors = dialect.Table[vendor]{
	dialect.Snowflake: {
		statements: snowflakeStatements, kinds: snowflakeKinds, namespaces: snowflakeNamespaces,
		tables: snowflakeTables, views: snowflakeViews,
		clauses: map[grammar.Kind]*Place{
			"DATABASE": snowflakeNamespaces, "SCHEMA": snowflakeNamespaces, "TABLE": snowflakeTables,
			"VIEW": snowflakeViews, "MATERIALIZED VIEW": snowflakeViews, "PROCEDURE": snowflakeProcedures,
			"DYNAMIC TABLE": dynamicTables,
			"TASK":          tasks, "STAGE": governance, "PIPE": governance, "STREAM": governance,
			"ACCOUNT": accounts, "USER": accounts, "TAG": tags,
		},
	},
	dialect.SQLServer: tsql,
	dialect.Fabric:    tsql,
	dialect.Synapse:   tsql,
}

// IsDeclared reports whether objects of a kind are only remembered, as a warehouse or a role is.
func IsDeclared(d dialect.Dialect, kind grammar.Kind) bool {
	return vendors[d].kinds.Ignores(string(kind))
}

// Check refuses a statement that holds something which would otherwise be passed over. It needs no catalog.
// It does not look into the statements that this one holds. The hints of a query are checked as it is planned.
func Check(d dialect.Dialect, stmt grammar.Statement) *diag.Error {
	v := &vendors[d]
	switch stmt := stmt.(type) {
	case *grammar.Insert:
		return cmp.Or(insertHints.Check(stmt.Hints.All()), valuesHints.Check(stmt.QueryHints.All()))
	case *grammar.Update:
		return TableHints.Check(stmt.Hints.All())
	case *grammar.Delete:
		return TableHints.Check(stmt.Hints.All())
	case *grammar.Merge:
		return TableHints.Check(stmt.Hints.All())
	case *grammar.FabricCopy:
		return QueryHints.Check(stmt.Hints.All())
	case *grammar.Housekeeping:
		return checkHousekeeping(d, stmt)
	case *grammar.Console:
		return cmp.Or(commands.Check([]*grammar.Option{stmt.Command}), commandOptions.Check(stmt.Options.All()))
	case *grammar.CreateNamespace:
		return checkClauses(d, "CREATE "+string(stmt.Kind), v.namespaces, stmt.Options.All())
	case *grammar.CreateTable:
		if stmt.Kind == "DYNAMIC TABLE" {
			return cmp.Or(checkElements(stmt), dynamicTables.Check(stmt.Options.Items))
		}
		return cmp.Or(checkElements(stmt), v.tables.Check(stmt.Options.Items))
	case *grammar.CreateType:
		return cmp.Or(checkElements(stmt), v.tables.Check(stmt.Options.All()))
	case *grammar.AlterTable:
		return cmp.Or(checkElements(stmt), v.tables.check(tableChanges(stmt)))
	case *grammar.CreateView:
		return cmp.Or(checkView(stmt), v.views.Check(stmt.Options.Items))
	case *grammar.CreateIndex:
		return indexes.Check(stmt.Options.Items)
	case *grammar.AlterIndex:
		return indexes.Check(stmt.Options.All())
	case *grammar.Drop:
		return checkDrop(stmt)
	case *grammar.CreateSequence:
		return checkSequence(d, stmt)
	case *grammar.CreateTask:
		return tasks.Check(stmt.Options)
	case *grammar.CreateProcedure:
		return checkProcedure(stmt)
	case *grammar.CreateFunction:
		return checkFunction(stmt)
	case *grammar.AlterFunction:
		return checkClauses(d, "ALTER FUNCTION", functions, stmt.Rest.All())
	case *grammar.Declare:
		return checkCursors(stmt)
	case *grammar.AlterObject:
		return checkAlteration(stmt)
	case *grammar.Show:
		return checkShow(stmt)
	case *grammar.Describe:
		return checkDescribe(stmt)
	}
	return nil
}

func checkHousekeeping(d dialect.Dialect, stmt *grammar.Housekeeping) *diag.Error {
	v := &vendors[d]
	clauses := v.clauses[stmt.Kind]
	if stmt.Fleeting {
		clauses = fleeting
	}
	switch {
	case stmt.Kind == "":
		return v.statements.check(append([]item{{name: stmt.Verb}}, itemsOf(stmt.Rest.All())...))
	case stmt.Verb == "DROP":
		return v.statements.check(itemsOfPhrase("DROP " + string(stmt.Kind)))
	case stmt.Verb == "CREATE" && stmt.Kind == "ACCOUNT", clauses == nil && !IsDeclared(d, stmt.Kind):
		return diag.NotSupported.New(stmt.Verb + " " + string(stmt.Kind))
	case clauses == nil:
		return nil
	case stmt.Verb == "ALTER" && stmt.Rest == nil:
		return grammar.Syntax.New(";").WithHint("say what to change")
	}
	err := checkClauses(d, stmt.Verb+" "+string(stmt.Kind), clauses, stmt.Rest.All())
	if err == nil && clauses == accounts && stmt.Name != nil {
		return checkDefaults(itemsOf(stmt.Rest.All()))
	}
	return err
}

// checkClauses checks what follows a name. head is the statement's words before it.
func checkClauses(d dialect.Dialect, head string, place *Place, options []*grammar.Option) *diag.Error {
	err := place.Check(options)
	switch {
	case err != nil && err.Kind == diag.NotSupported:
		err.Args[0] = head + " ... " + err.Args[0]
		return err
	case err != nil:
		return err
	case place == tsqlNamespaces, place == fleeting:
		return checkCollation(d, options)
	}
	return nil
}

// checkDefaults refuses the session parameters of a user or a named account: it is not known whose a session is.
func checkDefaults(items []item) *diag.Error {
	for _, setting := range items {
		if setting.hasValue && SessionParameters.ActsOn(setting.name) && !accounts.Ignores(setting.name) {
			return diag.NotSupported.New(setting.name + " for a user or a named account").At(setting.span).
				WithHint("set it with ALTER SESSION or ALTER ACCOUNT")
		}
	}
	return nil
}

// CollationIn finds the name that follows COLLATE among a database's options, or gives nil.
func CollationIn(options []*grammar.Option) *grammar.Option {
	i := slices.IndexFunc(options, func(o *grammar.Option) bool { return o.Name == "COLLATE" })
	if i < 0 || i+1 == len(options) {
		return nil
	}
	return options[i+1]
}

// checkCollation refuses a collation of another code page, under which a database's literals would be read otherwise.
func checkCollation(d dialect.Dialect, options []*grammar.Option) *diag.Error {
	name := CollationIn(options)
	if name == nil {
		return nil
	}
	if _, err := types.Collate(d, types.Of(d).Text, name.Key.Text); err != nil {
		return diag.From(err).At(name.Span())
	}
	if strings.HasPrefix(name.Name, "LATIN1_GENERAL_") || strings.HasPrefix(name.Name, "SQL_LATIN1_GENERAL_CP1_") {
		return nil
	}
	return diag.NotSupported.New("a database with the collation " + name.Key.Text).At(name.Span()).WithHint(collateEach)
}

// checkElements checks the options of a table's keys and indexes.
func checkElements(stmt grammar.Statement) (err *diag.Error) {
	grammar.Walk(stmt, func(n grammar.Node) bool {
		switch n := n.(type) {
		case *grammar.Constraint:
			err = cmp.Or(err, indexes.Check(n.Hints.All()))
		case *grammar.TableIndex:
			err = cmp.Or(err, indexes.Check(n.Options.Items))
		case *grammar.Query:
			return false
		}
		return true
	})
	return err
}

// tableChanges lists the properties that an ALTER TABLE sets or unsets, or its change of storage.
func tableChanges(stmt *grammar.AlterTable) []item {
	items := slices.Concat(itemsOf(stmt.SetHints.All()), itemsOf(stmt.Hint.All()))
	if stmt.Set != nil {
		items = append(items, itemsOf(stmt.Set.Items)...)
	}
	if stmt.Drop != nil {
		items = append(items, itemsOf(stmt.Drop.Options.All())...)
	}
	for _, name := range stmt.Unset {
		items = append(items, item{name: name.Folded(), span: name.Span()})
	}
	return items
}

func checkView(stmt *grammar.CreateView) *diag.Error {
	if stmt.Recursive {
		return diag.NotSupported.New("CREATE RECURSIVE VIEW").WithHint("put WITH RECURSIVE in the view's query")
	}
	return nil
}

func checkDrop(stmt *grammar.Drop) *diag.Error {
	if stmt.On != nil && stmt.Kind != "INDEX" {
		return grammar.Syntax.New("ON").At(stmt.On.Span())
	}
	return indexes.Check(stmt.Options.All())
}

// checkSequence refuses the bounds of T-SQL's sequences in Snowflake, which has none.
func checkSequence(d dialect.Dialect, stmt *grammar.CreateSequence) *diag.Error {
	switch {
	case d.IsTSQL():
	case stmt.Type != nil:
		return grammar.Syntax.New("AS")
	case stmt.Min != "":
		return grammar.Syntax.New("MINVALUE")
	case stmt.Max != "":
		return grammar.Syntax.New("MAXVALUE")
	case stmt.Cycle:
		return grammar.Syntax.New("CYCLE")
	}
	return nil
}

func checkProcedure(stmt *grammar.CreateProcedure) *diag.Error {
	if !canRun(stmt.Language) {
		return nil
	}
	return snowflakeProcedures.Check(stmt.Options)
}

func checkFunction(stmt *grammar.CreateFunction) *diag.Error {
	if !canRun(stmt.Language) {
		return nil
	}
	return functions.Check(stmt.Options)
}

// canRun reports whether a body in this language is ever called. Any other's options do not matter.
func canRun(language string) bool {
	return language == "" || language == "SQL" || language == "JAVASCRIPT"
}

func checkCursors(stmt *grammar.Declare) *diag.Error {
	for _, d := range stmt.Declarations {
		if d.Live != "" {
			return diag.NotSupported.New("a " + d.Live + " cursor").At(d.Span()).
				WithHint("write STATIC, if the loop does not need to see its own changes")
		}
	}
	return nil
}

// actions are what each kind of object takes in ALTER. "" is a rename, a swap, or a sequence's options.
var actions = map[grammar.Kind][]string{
	"TASK":     {"", "SET", "UNSET", "RESUME", "SUSPEND"},
	"SEQUENCE": {"", "SET", "UNSET", "RESTART"},
}

func checkAlteration(stmt *grammar.AlterObject) *diag.Error {
	known, limited := actions[stmt.Kind]
	switch {
	case limited && !slices.Contains(known, stmt.Action):
		return grammar.Syntax.New(stmt.Action)
	case stmt.Kind != "SEQUENCE" && stmt.Action == "" && stmt.Options != nil:
		return grammar.Syntax.New(stmt.Options[0].Name).At(stmt.Options[0].Span())
	case stmt.Kind == "DYNAMIC TABLE":
		return dynamicTables.Check(stmt.Options)
	case stmt.Kind == "TASK":
		return tasks.Check(stmt.Options)
	case stmt.Kind == "STAGE" && stmt.Action == "REFRESH":
		return stageRefreshes.Check(stmt.Options)
	}
	return nil
}

func checkShow(stmt *grammar.Show) *diag.Error {
	listsRelation := stmt.Kind == "COLUMNS" || stmt.Kind == "INDEXES" || strings.HasSuffix(string(stmt.Kind), " KEYS")
	isPlace := slices.Contains([]grammar.Kind{"", "ACCOUNT", "DATABASE", "SCHEMA"}, stmt.In) ||
		listsRelation && (stmt.In == "TABLE" || stmt.In == "VIEW")
	inSession := stmt.Name != nil && stmt.In == "" && strings.EqualFold(stmt.Name.String(), "SESSION")
	scope := strings.TrimSpace(stmt.Preposition + " " + string(stmt.In))
	switch {
	case stmt.Kind == "GRANTS" && stmt.Preposition == "ON" && stmt.Name != nil &&
		slices.Contains([]grammar.Kind{"", "TABLE", "VIEW"}, stmt.In):
	case stmt.Kind == "GRANTS", stmt.Kind == "FUTURE GRANTS":
		return diag.NotSupported.New("SHOW " + string(stmt.Kind)).WithHint("grants are accepted and not kept")
	case stmt.History:
		return diag.NotSupported.New("SHOW ... HISTORY")
	case stmt.Preposition == "", stmt.Kind == "PARAMETERS" && inSession:
	case stmt.Kind == "PARAMETERS", stmt.Preposition != "IN", !isPlace:
		return diag.NotSupported.New("SHOW " + string(stmt.Kind) + " " + scope)
	}
	return checkClauses(dialect.Snowflake, "SHOW "+string(stmt.Kind), shows, stmt.Rest.All())
}

// checkDescribe allows TYPE = COLUMNS and TYPE = STAGE after a table's name, and nothing else.
func checkDescribe(stmt *grammar.Describe) *diag.Error {
	for _, option := range stmt.Rest.All() {
		isType := option.Name == "TYPE" && option.Value != nil &&
			isAmong(strings.ToUpper(option.Value.Text), "COLUMNS|STAGE")
		switch {
		case isType && (stmt.Kind == "" || stmt.Kind == "TABLE"):
		case stmt.Kind == "", stmt.Kind == "TABLE", stmt.Kind == "VIEW":
			return grammar.Syntax.New(option.Key.Text).At(option.Span())
		default:
			return diag.NotSupported.New("DESCRIBE " + string(stmt.Kind) + " ... " + option.Name).At(option.Span())
		}
	}
	return nil
}
