package script

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/run"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/noeffect"
)

// sessionOptions applies T-SQL's SET options and Snowflake's session and account parameters.
type sessionOptions struct {
	onSession
	// ownParameters are those that ALTER SESSION has set. inherited says where the account's have been applied.
	ownParameters map[string]bool
	inherited     dialect.Table[bool]
}

// switches are the options that have an effect, and are on or off.
var switches = []string{
	"ANSI_PADDING", "CURSOR_CLOSE_ON_COMMIT", "FMTONLY", "IMPLICIT_TRANSACTIONS", "NOCOUNT", "NOEXEC",
	"QUOTED_IDENTIFIER", "XACT_ABORT",
}

// localConventions are the date order and first weekday of the languages whose month names are English.
var localConventions = map[string]struct {
	name, dateOrder string
	firstWeekday    int
}{
	"US_ENGLISH": {"us_english", "mdy", 7}, "ENGLISH": {"us_english", "mdy", 7},
	"BRITISH": {"British", "dmy", 1}, "BRITISH ENGLISH": {"British", "dmy", 1},
}

// checkQuotes refuses a batch whose double-quoted names the server would read as strings.
func (o *sessionOptions) checkQuotes(source *diag.Source) error {
	if !o.language().hasQuotedIdentifier || o.s.Scope.Parameters["QUOTED_IDENTIFIER"] != "OFF" ||
		!strings.Contains(source.Text, `"`) {
		return nil
	}
	for _, token := range grammar.Tokens(o.dialect(), source.Text) {
		if source.Text[token.Span.Start] == '"' {
			return diag.NotSupported.New("a double-quoted string under SET QUOTED_IDENTIFIER OFF").At(token.Span).
				WithHint("use single quotes")
		}
	}
	return nil
}

// skips reports whether SET NOEXEC ON keeps a statement from running.
func (o *sessionOptions) skips(stmt grammar.Statement) bool {
	if !o.isOn("NOEXEC") {
		return false
	}
	option, ok := stmt.(*grammar.SetOption)
	return !ok || !slices.Contains(option.Names, "NOEXEC")
}

func (in *Interpreter) setOption(ctx context.Context, stmt *grammar.SetOption) error {
	text, err := in.optionText(ctx, stmt.Value)
	if err != nil {
		return err
	}
	in.rowCount = 0
	for _, name := range stmt.Names {
		if name == "IDENTITY_INSERT" {
			err = in.options.setIdentityInsert(stmt.Table, text == "ON")
		} else {
			err = in.options.applyOption(name, strings.ToUpper(text))
		}
		if err != nil {
			return err
		}
	}
	for _, more := range stmt.More {
		if err := in.setOption(ctx, more); err != nil {
			return err
		}
	}
	return nil
}

func (in *Interpreter) optionText(ctx context.Context, v *grammar.Value) (string, error) {
	if v.Expr != nil {
		return in.evalText(ctx, v.Expr)
	}
	return v.Text, nil
}

func (o *sessionOptions) applyOption(name, text string) error {
	settings := &o.s.Scope.Settings
	switch {
	case slices.Contains(switches, name) && text != "ON" && text != "OFF":
		return grammar.Syntax.New(text).WithHint("write ON or OFF")
	case name == "TRANSACTION ISOLATION LEVEL":
		if !slices.Contains(run.IsolationLevels, text) {
			return grammar.Syntax.New(text)
		}
	case name == "DATEFORMAT":
		if !slices.Contains([]string{"MDY", "DMY", "YMD", "YDM", "MYD", "DYM"}, text) {
			return errDateOrder.New(strings.ToLower(text))
		}
		settings.DateOrder = strings.ToLower(text)
	case name == "DATEFIRST":
		day, err := strconv.Atoi(text)
		if err != nil || day < 1 || day > 7 {
			return errFirstDay.New(text)
		}
		settings.FirstWeekday = day
	case name == "TEXTSIZE":
		if _, err := strconv.ParseInt(text, 10, 32); err != nil {
			return grammar.Syntax.New(text)
		}
	case name == "LANGUAGE":
		return o.setLanguage(text)
	case name == "IMPLICIT_TRANSACTIONS":
		o.s.DB.ManualCommit = text == "ON"
	default:
		if err := noeffect.SetOptions.CheckSetting(name, text); err != nil {
			return err
		}
	}
	o.s.Scope.Parameters[name] = text
	return nil
}

func (o *sessionOptions) setLanguage(name string) error {
	language, ok := localConventions[name]
	if !ok {
		return diag.NotSupported.New("SET LANGUAGE " + name).WithHint("set the order of dates with SET DATEFORMAT")
	}
	sc := o.s.Scope
	sc.Parameters["LANGUAGE"] = language.name
	if sc.Parameters["DATEFORMAT"] == "" {
		sc.Settings.DateOrder = language.dateOrder
	}
	if sc.Parameters["DATEFIRST"] == "" {
		sc.Settings.FirstWeekday = language.firstWeekday
	}
	return nil
}

// setIdentityInsert keeps the table's ID in the parameter IDENTITY_INSERT. Only one table can have it.
func (o *sessionOptions) setIdentityInsert(name *grammar.Name, on bool) error {
	const parameter = "IDENTITY_INSERT"
	sc := o.s.Scope
	table, err := sc.Table(sc.Parts(name)...)
	if err != nil {
		return err
	}
	if table.IdentityColumn() < 0 {
		return errNoIdentity.New(name.String())
	}
	isCurrent := func(t *catalog.Table) bool { return strconv.FormatInt(t.ID, 10) == sc.Parameters[parameter] }
	tables := sc.Catalog.AllTables()
	switch other := slices.IndexFunc(tables, isCurrent); {
	case on && other >= 0 && !isCurrent(table):
		return errSecondInsert.New(tables[other].NameIn(o.dialect()).String(), name.String())
	case on:
		sc.Parameters[parameter] = strconv.FormatInt(table.ID, 10)
	case isCurrent(table):
		delete(sc.Parameters, parameter)
	}
	return nil
}
