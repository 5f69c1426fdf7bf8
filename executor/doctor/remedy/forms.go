package remedy

import (
	"slices"
	"strconv"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/files"
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
)

// Case is a statement with the reading of some of its files.
type Case struct {
	*Subject
	Found  *reading.Reading
	Census *reading.Census
	Files  []*files.File
	// Partial is set when the statement has other files too, which it must then leave out.
	// Number tells such cases apart.
	Partial bool
	Number  int

	// conversions caches the way to convert each wanted column.
	conversions map[int]*conversion
}

// Form is a way of loading. The plainer come first.
type Form uint8

const (
	// AsWritten changes options only.
	AsWritten Form = iota
	// Listed also says which field feeds each column.
	Listed
	// Transformed converts the fields in a COPY's own SELECT.
	Transformed
	// Staged reads them as text, from a staging table or a rowset, and can leave records out.
	Staged
	// Split reads whole lines, or the whole file, and finds the fields in SQL.
	Split
)

// Script is a way to load a case's files.
type Script struct {
	Form Form
	// Before and After are the statements around Statement, which takes the place of the user's.
	Before, After []string
	Statement     string
	// DateOrder is that of a SET DATEFORMAT which comes first, and OrderAfter of one that comes last; "" for none.
	DateOrder, OrderAfter string
	// KeepsIdentity is the table for which IDENTITY_INSERT must be on during Statement, or nil.
	KeepsIdentity  *catalog.Table
	identitySwitch string

	// Reader is a statement that reads the files as the script does, and gives the table's rows unless Query is set.
	Reader string
	// Setup makes the table or the view that Reader fills; "" when there is none.
	Setup string
	// Query gives the columns in Selected, which are wanted ones, for all but the bad rows.
	Query    string
	Selected []int
	// Strict is set when the script fails on a row that Query passes over, as the user's statement would.
	Strict bool
	// BadRows lists the rows that Query passes over, and Guard then fails if they are too many; "" for none.
	BadRows, Guard string
	// FailsLast is set when Guard follows Statement, and will fail: only a default allowed the bad rows at hand.
	FailsLast bool

	// Expressions has what converts each wanted column, where that is more than a cast.
	Expressions map[int]string
	// Placement says in brief how the fields reach their columns; "" when that is as the user wrote it.
	Placement string
	// Format is the named file format that Before alters, by FormatSettings; "" for none.
	Format         string
	FormatSettings []vocabulary.Setting
}

// Statements lists those that the user would run.
func (s *Script) Statements() []string {
	order := when(s.DateOrder != "", setDateFormat+" "+s.DateOrder)
	main := []string{s.Statement}
	if s.KeepsIdentity != nil {
		main = []string{s.identitySwitch + " ON", s.Statement, s.identitySwitch + " OFF"}
	}
	account := slices.Concat(when(s.BadRows != "", s.BadRows), when(s.Guard != "", s.Guard))
	if s.Guard == "" || s.FailsLast {
		main = append(main, account...)
	} else { // a load that is past its limit adds no row
		main = append(account, main...)
	}
	return slices.Concat(order, s.Before, main, s.After, when(s.OrderAfter != "", setDateFormat+" "+s.OrderAfter))
}

// Forms lists those that the statement could take.
func (c *Case) Forms() []Form {
	forms := []Form{AsWritten, Listed}
	_, isSnowflake := c.Stmt.(*grammar.CopyInto)
	if isSnowflake {
		forms = append(forms, Transformed)
	}
	if c.InfersColumns() || externalFormat(c.Stmt) != nil {
		return forms[:1]
	}
	isReadable := c.Found.IsDelimited() || c.Plan.Statement == plan.OpenRowset || c.readsByRowset()
	if c.isSimple() && !c.InPipe && c.Plan.Redirect == nil && isReadable {
		forms = append(forms, Staged)
		if c.Found.IsDelimited() && c.isTSQL() && c.Found.Cuts == nil && c.Found.Separator != "" {
			forms = append(forms, Split)
		}
	}
	return forms
}

// Write gives the script of a form under some choices, or nil when that form cannot serve.
// With mayAlterFormat, a named file format is changed where it is defined.
func (c *Case) Write(form Form, choices []Choice, mayAlterFormat bool) *Script {
	w := &writer{Case: c, script: &Script{Form: form, Expressions: map[int]string{}}, choices: choices}
	w.draft = c.draft(c.Text)
	var ok bool
	switch form {
	case AsWritten:
		ok = !c.Partial || externalFormat(c.Stmt) == nil // a table has one format for all its files
	case Listed:
		ok = w.list()
	case Transformed:
		ok = w.transform()
	default:
		return w.stage()
	}
	if !ok || !w.selectFiles() {
		return nil
	}
	unchanged := *w.draft
	w.applyChoices()
	w.script.Statement, w.script.Reader = w.draft.text, w.draft.text
	if w.view != "" {
		w.throughView()
	}
	name := namedFormat(c.Stmt)
	if mayAlterFormat && name != "" && !c.Partial && c.Found.Format.Type == c.Plan.Format.Type {
		w.alterFormat(name, &unchanged)
	}
	return w.script
}

// writer writes one script.
type writer struct {
	*Case
	script  *Script
	choices []Choice
	draft   *draft
	// view selects the columns of a BULK INSERT in the file's order.
	view string
}

// fed lists the wanted columns that the file has a field for.
func (c *Case) fed() (columns []int) {
	for i, s := range c.Found.Spellings {
		if s.Field >= 0 && c.isFed(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (c *Case) name(wanted int) string { return c.Scope.Identifier(c.Want.Columns[wanted].Name) }

func (c *Case) names(columns []int) (names []string) {
	for _, wanted := range columns {
		names = append(names, c.name(wanted))
	}
	return names
}

// selector picks a column's field in a T-SQL list.
func (c *Case) selector(wanted int) string {
	switch s := c.Found.Spellings[wanted]; {
	case c.Found.IsDelimited():
		return " " + strconv.Itoa(s.Field+1)
	case s.Path != nil:
		return " " + c.literal(s.Path.JSONPath())
	}
	return ""
}
