package executor

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"copyinto/executor/run"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
)

// A table keeps the rules of the dialect that made it. One that is made while the dialect is only a
// guess is noted here, so that it can be made again when the other vendor's SQL comes to use it.

const guessesSetting = "guessed definitions"

var vendors = dialect.Table[string]{
	dialect.Snowflake: "Snowflake", dialect.SQLServer: "Microsoft", dialect.Fabric: "Microsoft",
}

// guess is a statement that defined a table or a view before the dialect was evident.
type guess struct {
	ID      int64
	SQL     string
	Dialect dialect.Dialect
	// Place is the schema that was current.
	Place catalog.Name
}

// guesses are the statements of this run, after those of earlier ones.
type guesses struct {
	list []guess
	// open is set while the dialect is a guess.
	open bool
	// lasting is set where no run has shown the database's dialect, so that a later one may prove the guess wrong.
	lasting bool
}

func (e *Executor) readGuesses() {
	stored := e.DB.Setting(guessesSetting)
	_ = json.Unmarshal([]byte(stored), &e.guesses.list) // most databases have none
	e.guesses.lasting = stored != "" || e.DB.Setting(dialectSetting) == ""
	e.onClose(e.saveGuesses)
}

func (e *Executor) saveGuesses() error {
	list := slices.DeleteFunc(e.guesses.list, func(g guess) bool { return e.nameOf(g.ID) == "" })
	if len(list) == 0 || !e.guesses.lasting {
		e.DB.SetSetting(guessesSetting, "")
		return nil
	}
	encoded, err := json.Marshal(list)
	e.DB.SetSetting(guessesSetting, string(encoded))
	return err
}

// Guess is Start for want of evidence: it takes the dialect that last wrote to the database.
func (e *Executor) Guess(database, schema string) error {
	e.guesses.open = true
	d := e.lastDialect()
	if err := e.Scope.Start(d, database, schema); err != nil {
		return err
	}
	return e.useDialect(d)
}

// confirmGuesses ends the guessing, and forgets the guesses that were right.
func (e *Executor) confirmGuesses(d dialect.Dialect) {
	e.guesses.open = false
	e.guesses.list = slices.DeleteFunc(e.guesses.list, func(g guess) bool { return vendors[g.Dialect] == vendors[d] })
}

// nameOf is the last part of a table's or a view's name; "" once it is gone.
func (e *Executor) nameOf(id int64) string {
	if table := e.DB.Catalog.Tables[id]; table != nil {
		return table.Name.Object
	}
	if view := e.DB.Catalog.Objects[id]; view != nil {
		return view.Name.Object
	}
	return ""
}

func (e *Executor) isGuessed(id int64) bool {
	return slices.ContainsFunc(e.guesses.list, func(g guess) bool { return g.ID == id })
}

// definedBy finds the table or the view that a statement creates or alters; 0 if there is none.
func (e *Executor) definedBy(stmt grammar.Statement) int64 {
	var name *grammar.Name
	switch stmt := stmt.(type) {
	case *grammar.CreateTable:
		name = stmt.Name
	case *grammar.CreateView:
		name = stmt.Name
	case *grammar.AlterTable:
		name = stmt.Table
	default:
		return 0
	}
	table, view, _ := e.Scope.Relation(e.Scope.Parts(name)...) // the statement itself reports a wrong name
	switch {
	case table != nil:
		return table.ID
	case view != nil:
		return view.ID
	}
	return 0
}

// noteGuess takes a statement that has run, and what definedBy gave before it did.
func (e *Executor) noteGuess(stmt grammar.Statement, before int64) {
	id := before
	if _, alters := stmt.(*grammar.AlterTable); !alters {
		id = e.definedBy(stmt)
	}
	if id != before || e.isGuessed(id) {
		made := guess{id, grammar.Text(e.Scope.Source, stmt), e.Dialect(), e.Scope.Here()}
		e.guesses.list = append(e.guesses.list, made)
	}
}

var errGuessedWrong = &diag.Kind{
	Text: "{1} was created by the rules of {2}, before it was evident that the dialect is {3}, and {4}",
}

// correctGuesses makes again whatever a statement uses that was made by the other vendor's rules.
func (e *Executor) correctGuesses(ctx context.Context, stmt grammar.Statement) error {
	if e.guesses.open || len(e.guesses.list) == 0 {
		return nil
	}
	for _, g := range e.guesses.list {
		if vendors[g.Dialect] == vendors[e.Dialect()] || !e.dependsOnRules(stmt, g.ID) {
			continue
		}
		if err := e.DB.Locked(func() error { return e.remake(ctx, g) }); err != nil {
			return err
		}
	}
	return nil
}

// dependsOnRules reports whether a statement may work by a table's or a view's own rules.
func (e *Executor) dependsOnRules(stmt grammar.Statement, id int64) (found bool) {
	switch stmt.(type) {
	case *grammar.Drop, *grammar.Truncate, *grammar.Delete:
		return false
	case *grammar.Query:
		if e.DB.Catalog.Tables[id] != nil {
			return false
		}
	}
	name := e.nameOf(id)
	grammar.Walk(stmt, func(n grammar.Node) bool {
		switch n := n.(type) {
		case *grammar.ColumnRef:
			return false
		case *grammar.Name:
			found = found || name != "" && len(n.Parts) > 0 && strings.EqualFold(n.Last().Text, name)
		}
		return !found
	})
	return found
}

// remake drops a table or a view, with the tables that foreign keys tie to it, and runs their statements again.
func (e *Executor) remake(ctx context.Context, wrong guess) error {
	name := e.nameOf(wrong.ID)
	if name == "" {
		return nil // another run has dropped it
	}
	right := e.Dialect().String()
	refuse := func(reason string) error {
		return errGuessedWrong.New(name, wrong.Dialect.String(), right, reason).
			WithHint("drop it and create it again; --dialect " + right + " settles the dialect from the start")
	}
	ids := e.tiedTo(wrong.ID)
	var tables []*catalog.Table
	var views []*catalog.Object
	for _, id := range ids {
		table := e.DB.Catalog.Tables[id]
		if table == nil {
			views = append(views, e.DB.Catalog.Objects[id])
			continue
		}
		tables = append(tables, table)
		row, err := e.DB.Row(ctx, "SELECT 1 FROM "+table.SQL()+" LIMIT 1")
		switch {
		case err != nil:
			return err
		case row != nil:
			return refuse(table.Name.Object + " has rows")
		case !e.isGuessed(id):
			return refuse("a foreign key ties it to " + table.Name.Object)
		}
	}
	var steps []func() error
	for _, g := range e.guesses.list {
		if !slices.Contains(ids, g.ID) {
			continue
		}
		source := &diag.Source{Name: "<an earlier statement>", Text: g.SQL}
		statements, err := grammar.Parse(e.Dialect(), source)
		if err != nil {
			return refuse("its definition is not valid there")
		}
		steps = append(steps, func() error { return e.runAgain(ctx, g, source, statements[0]) })
	}
	if err := run.Discard(ctx, e.Session, tables, views); err != nil {
		return err
	}
	var failures error
	for _, step := range steps {
		failures = errors.Join(failures, step())
	}
	e.Out.Note(name + " was created before the dialect was evident, so it is created again as " + right + " has it")
	return failures
}

// tiedTo lists an ID, and those of all the tables that can be reached from it by foreign keys.
func (e *Executor) tiedTo(id int64) []int64 {
	ids := []int64{id}
	for grew := true; grew; {
		grew = false
		for parent := range e.DB.Catalog.Tables {
			for _, reference := range e.DB.Catalog.References(parent) {
				hasParent, hasChild := slices.Contains(ids, parent), slices.Contains(ids, reference.Child.ID)
				switch {
				case hasParent && !hasChild:
					ids, grew = append(ids, reference.Child.ID), true
				case hasChild && !hasParent:
					ids, grew = append(ids, parent), true
				}
			}
		}
	}
	return ids
}

func (e *Executor) runAgain(ctx context.Context, g guess, source *diag.Source, stmt grammar.Statement) error {
	sc := e.Scope
	outer, database, schema := sc.Source, sc.Database, sc.Schema
	defer func() { sc.Source, sc.Database, sc.Schema = outer, database, schema }()
	place := g.Place.Translate(g.Dialect, e.Dialect())
	sc.Source, sc.Database, sc.Schema = source, place.Database, place.Schema
	_, err := e.actionOf(stmt)(ctx, e.Session)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		failure.Source = source
	}
	return err
}
