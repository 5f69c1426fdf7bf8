package run

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/scope"
	"copyinto/planner/value/convert"
)

const dialectSetting = "dialect"

// lastDialect is the dialect that last wrote to the database; Snowflake when none has.
func (r *Runner) lastDialect() dialect.Dialect {
	var last dialect.Dialect
	_ = last.UnmarshalText([]byte(r.s.DB.Setting(dialectSetting))) // a new database has none
	return last
}

// Start sets the dialect, and the database and schema where unqualified names start.
func (r *Runner) Start(d dialect.Dialect, database, schema string) error {
	if err := r.s.Scope.Start(d, database, schema); err != nil {
		return err
	}
	return r.SetDialect(d)
}

// SetDialect changes the dialect, and stays in the same database and schema.
func (r *Runner) SetDialect(d dialect.Dialect) error {
	r.s.DB.SetSetting(dialectSetting, d.String())
	r.confirmGuesses(d)
	return r.useDialect(d)
}

func (r *Runner) useDialect(d dialect.Dialect) (err error) {
	r.s.Scope.SetDialect(d)
	if r.s.Scope.Parameters["TIMEZONE"] == "" {
		r.s.Scope.Settings.Zone, err = convert.LoadZone(scope.HomeZones[d])
	}
	return err
}

// A table keeps the rules of the dialect that made it. One that is made while the dialect is only a
// guess is noted here, so that it can be made again when the other vendor's SQL comes to use it.

const guessesSetting = "guessed definitions"

var vendorNames = dialect.Table[string]{
	dialect.Snowflake: "Snowflake", dialect.SQLServer: "Microsoft", dialect.Fabric: "Microsoft",
	dialect.Synapse: "Microsoft",
}

// dialectGuess is a statement that defined a table or a view before the dialect was evident.
type dialectGuess struct {
	ID      int64
	SQL     string
	Dialect dialect.Dialect
	// Place is the schema that was current.
	Place catalog.Name
}

// dialectGuesses are the statements of this run, after those of earlier ones.
type dialectGuesses struct {
	list []dialectGuess
	// open is set while the dialect is a guess.
	open bool
	// lasting is set where no run has shown the database's dialect, so that a later one may prove the guess wrong.
	lasting bool
}

func (r *Runner) readGuesses() {
	stored := r.s.DB.Setting(guessesSetting)
	_ = json.Unmarshal([]byte(stored), &r.guesses.list) // most databases have none
	r.guesses.lasting = stored != "" || r.s.DB.Setting(dialectSetting) == ""
}

func (r *Runner) saveGuesses() error {
	list := slices.DeleteFunc(r.guesses.list, func(g dialectGuess) bool { return r.nameOf(g.ID) == "" })
	if len(list) == 0 || !r.guesses.lasting {
		r.s.DB.SetSetting(guessesSetting, "")
		return nil
	}
	encoded, err := json.Marshal(list)
	r.s.DB.SetSetting(guessesSetting, string(encoded))
	return err
}

// Guess is Start for want of evidence: it takes the dialect that last wrote to the database.
func (r *Runner) Guess(database, schema string) error {
	r.guesses.open = true
	d := r.lastDialect()
	if err := r.s.Scope.Start(d, database, schema); err != nil {
		return err
	}
	return r.useDialect(d)
}

// confirmGuesses ends the guessing, and forgets the guesses that were right.
func (r *Runner) confirmGuesses(d dialect.Dialect) {
	r.guesses.open = false
	r.guesses.list = slices.DeleteFunc(r.guesses.list, func(g dialectGuess) bool {
		return vendorNames[g.Dialect] == vendorNames[d]
	})
}

// nameOf is the last part of a table's or a view's name; "" once it is gone.
func (r *Runner) nameOf(id int64) string {
	if table := r.s.DB.Catalog.Tables[id]; table != nil {
		return table.Name.Object
	}
	if view := r.s.DB.Catalog.Objects[id]; view != nil {
		return view.Name.Object
	}
	return ""
}

func (r *Runner) isGuessed(id int64) bool {
	return slices.ContainsFunc(r.guesses.list, func(g dialectGuess) bool { return g.ID == id })
}

// definedBy finds the table or the view that a statement creates or alters; 0 if there is none.
func (r *Runner) definedBy(stmt grammar.Statement) int64 {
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
	table, view := r.s.Scope.FindRelation(r.s.Scope.Parts(name)...) // the statement itself reports a wrong name
	switch {
	case table != nil:
		return table.ID
	case view != nil:
		return view.ID
	}
	return 0
}

// noteGuess takes a statement that has run, and what definedBy gave before it did.
func (r *Runner) noteGuess(stmt grammar.Statement, before int64) {
	id := before
	if _, alters := stmt.(*grammar.AlterTable); !alters {
		id = r.definedBy(stmt)
	}
	if id != before || r.isGuessed(id) {
		made := dialectGuess{id, grammar.Text(r.s.Scope.Source, stmt), r.s.Dialect(), r.s.Scope.Here()}
		r.guesses.list = append(r.guesses.list, made)
	}
}

var errGuessedWrong = &diag.Kind{
	Text: "{1} was created by the rules of {2}, before it was evident that the dialect is {3}, and {4}",
}

// correctGuesses makes again whatever a statement uses that was made by the other vendor's rules.
func (r *Runner) correctGuesses(ctx context.Context, stmt grammar.Statement) error {
	if r.guesses.open || len(r.guesses.list) == 0 {
		return nil
	}
	for _, g := range r.guesses.list {
		if vendorNames[g.Dialect] == vendorNames[r.s.Dialect()] || !r.dependsOnRules(stmt, g.ID) {
			continue
		}
		if err := r.s.DB.Locked(func() error { return r.remake(ctx, g) }); err != nil {
			return err
		}
	}
	return nil
}

// dependsOnRules reports whether a statement may work by a table's or a view's own rules.
func (r *Runner) dependsOnRules(stmt grammar.Statement, id int64) (found bool) {
	switch stmt.(type) {
	case *grammar.Drop, *grammar.Truncate, *grammar.Delete:
		return false
	case *grammar.Query:
		if r.s.DB.Catalog.Tables[id] != nil {
			return false
		}
	}
	name := r.nameOf(id)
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
func (r *Runner) remake(ctx context.Context, wrong dialectGuess) error {
	name := r.nameOf(wrong.ID)
	if name == "" {
		return nil // another run has dropped it
	}
	right := r.s.Dialect().String()
	refuse := func(reason string) error {
		return errGuessedWrong.New(name, wrong.Dialect.String(), right, reason).
			WithHint("drop it and create it again; --dialect " + right + " settles the dialect from the start")
	}
	ids := r.tiedTo(wrong.ID)
	var tables []*catalog.Table
	var views []*catalog.Object
	for _, id := range ids {
		table := r.s.DB.Catalog.Tables[id]
		if table == nil {
			views = append(views, r.s.DB.Catalog.Objects[id])
			continue
		}
		tables = append(tables, table)
		row, err := r.s.DB.Row(ctx, "SELECT 1 FROM "+table.SQL()+" LIMIT 1")
		switch {
		case err != nil:
			return err
		case row != nil:
			return refuse(table.Name.Object + " has rows")
		case !r.isGuessed(id):
			return refuse("a foreign key ties it to " + table.Name.Object)
		}
	}
	var steps []func() error
	for _, g := range r.guesses.list {
		if !slices.Contains(ids, g.ID) {
			continue
		}
		source := &diag.Source{Name: "<an earlier statement>", Text: g.SQL}
		statements, err := grammar.Parse(r.s.Dialect(), source)
		if err != nil {
			return refuse("its definition is not valid there")
		}
		steps = append(steps, func() error { return r.runAgain(ctx, g, source, statements[0]) })
	}
	if err := Discard(ctx, r.s, tables, views); err != nil {
		return err
	}
	var failures error
	for _, step := range steps {
		failures = errors.Join(failures, step())
	}
	r.s.Out.Note(name + " was created before the dialect was evident, so it is created again as " + right + " has it")
	return failures
}

// tiedTo lists an ID, and those of all the tables that can be reached from it by foreign keys.
func (r *Runner) tiedTo(id int64) []int64 {
	ids := []int64{id}
	for grew := true; grew; {
		grew = false
		for parent := range r.s.DB.Catalog.Tables {
			for _, reference := range r.s.DB.Catalog.References(parent) {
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

func (r *Runner) runAgain(ctx context.Context, g dialectGuess, source *diag.Source, stmt grammar.Statement) error {
	s := r.s.Fork()
	place := g.Place.Translate(g.Dialect, s.Dialect())
	s.Scope.Source, s.Scope.Database, s.Scope.Schema = source, place.Database, place.Schema
	_, err := executeIn(ctx, s, stmt)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		failure.Source = source
	}
	return err
}
