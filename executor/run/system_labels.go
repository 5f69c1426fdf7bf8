package run

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"copyinto/executor/history"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value/rows"
)

// extendedProperty is the kind of object that holds one of T-SQL's labels.
const extendedProperty catalog.Kind = "EXTENDED PROPERTY"

// label is an extended property. Its levels say what it is on, as a type and a name each: none for the database.
type label struct {
	Name, Value string
	Levels      [][2]string
}

var (
	errLabelExists = diag.ServerKind(15233, 1, diag.ReachStatement,
		"Property cannot be added. Property '{1}' already exists for '{2}'.")
	errNoLabel = diag.ServerKind(15217, 1, diag.ReachStatement,
		"Property cannot be updated or deleted. Property '{1}' does not exist for '{2}'.")
	errNothingToLabel = &diag.Kind{Presence: diag.AbsentObject, TSQL: diag.TSQL{Number: 15135, Level: 16, State: 8,
		Text: "Object is invalid. Extended properties are not permitted on '{1}', or the object does not exist."}}
)

var levelParameters = []string{"@level0type", "@level0name", "@level1type", "@level1name", "@level2type", "@level2name"}

func levelsOf(args []string) (levels [][2]string) {
	for pair := range slices.Chunk(args, 2) {
		if pair[0] != "" {
			levels = append(levels, [2]string{strings.Replace(strings.ToUpper(pair[0]), "USER", "SCHEMA", 1), pair[1]})
		}
	}
	return levels
}

func (l label) path() string {
	var names []string
	for _, level := range l.Levels {
		names = append(names, level[1])
	}
	return cmp.Or(strings.Join(names, "."), "object specified")
}

func (in *inventory) nameOfLabel(l label) catalog.Name {
	key := l.Name
	for _, level := range l.Levels {
		key += " " + level[0] + " " + level[1]
	}
	return catalog.Name{Database: in.place.Database, Schema: catalog.Home[in.dialect].Schema, Object: key}
}

// labelled finds the object that a label is on or in, and the column. It takes any other thing on trust.
func (in *inventory) labelled(l label) (owner entry, c column, found bool) {
	if len(l.Levels) < 2 || !slices.Contains([]string{"TABLE", "VIEW", "PROCEDURE", "FUNCTION"}, l.Levels[1][0]) {
		return owner, c, true
	}
	name := catalog.Name{Database: in.place.Database, Schema: l.Levels[0][1], Object: l.Levels[1][1]}
	if t := in.Scope.FindTable(name); t != nil {
		owner = in.ofTable(t)
	}
	for _, kind := range []catalog.Kind{catalog.View, catalog.ExternalTable, catalog.Procedure, catalog.Function} {
		if o := in.Scope.FindObject(kind, name); o != nil {
			owner = in.ofObject(o)
		}
	}
	if len(l.Levels) > 2 && l.Levels[2][0] == "COLUMN" && owner.columns != nil {
		c, found = in.columnNamed(owner, l.Levels[2][1])
		return owner, c, found
	}
	return owner, c, owner.id != 0
}

// changeLabel is sp_addextendedproperty, sp_updateextendedproperty or sp_dropextendedproperty.
func changeLabel(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	verb := strings.ToLower(stmt.Procedure.Last().Text)
	adds, drops := strings.HasPrefix(verb, "sp_add"), strings.HasPrefix(verb, "sp_drop")
	parameters := []string{"@name", "@value"}
	if drops {
		parameters = parameters[:1]
	}
	args, err := TextArguments(s, stmt, 0, slices.Concat(parameters, levelParameters)...)
	if err != nil {
		return nil, err
	}
	in, l := newInventory(ctx, s), label{Name: args[0], Value: args[1], Levels: levelsOf(args[len(parameters):])}
	if len(stmt.Procedure.Parts) == 3 {
		in.place = in.databaseNamed(stmt.Procedure.Parts[0].Text)
	}
	return nil, Define(s, func() (err error) {
		owner, _, found := in.labelled(l)
		object := &catalog.Object{Kind: extendedProperty, Name: in.nameOfLabel(l), Dialect: in.dialect, Table: owner.id}
		switch old := s.Scope.FindObject(extendedProperty, object.Name); {
		case !found:
			return errNothingToLabel.New(l.path())
		case adds && old != nil:
			return errLabelExists.New(l.Name, l.path())
		case !adds && old == nil:
			return errNoLabel.New(l.Name, l.path())
		case drops:
			return s.DB.DropObject(old)
		case old != nil:
			object.ID = old.ID
		}
		if object.Details, err = json.Marshal(l); err != nil {
			return err
		}
		return s.DB.PutObject(object)
	})
}

func (in *inventory) labelOf(e entry) (l label) {
	in.err = cmp.Or(in.err, json.Unmarshal(e.object.Details, &l))
	return l
}

func (in *inventory) labels() (all []label) {
	for _, e := range in.objects(extendedProperty) {
		all = append(all, in.labelOf(e))
	}
	return all
}

// dropLostLabels drops those of the columns that a table no longer has.
func (in *inventory) dropLostLabels(table int64) error {
	for _, e := range in.objects(extendedProperty) {
		if e.parent != table {
			continue
		}
		if _, _, found := in.labelled(in.labelOf(e)); !found {
			in.err = cmp.Or(in.err, in.DB.DropObject(e.object))
		}
	}
	return in.err
}

// listLabels is sys.extended_properties. It has those of the database, and of schemas, objects and columns.
func listLabels(in *inventory) *listing {
	type placed struct {
		label
		class, major, minor int64
	}
	const ofDatabase, ofObject, ofSchema = 0, 1, 3
	var all []placed
	for _, l := range in.labels() {
		owner, c, found := in.labelled(l)
		switch {
		case len(l.Levels) == 0:
			all = append(all, placed{l, ofDatabase, 0, 0})
		case len(l.Levels) == 1 && l.Levels[0][0] == "SCHEMA":
			schema, _ := named(in.schemas(), l.Levels[0][1])
			all = append(all, placed{l, ofSchema, schema.id, 0})
		case found && owner.id != 0 && (len(l.Levels) == 2 || c.ordinal > 0):
			all = append(all, placed{l, ofObject, owner.id, c.ordinal})
		}
	}
	return list(in, all, placed{}, func(r *row, p placed) {
		r.number("class", p.class)
		classes := [...]string{ofDatabase: "DATABASE", ofObject: "OBJECT_OR_COLUMN", ofSchema: "SCHEMA"}
		r.text("class_desc", classes[p.class])
		r.number("major_id", p.major)
		r.number("minor_id", p.minor)
		r.text("name", p.Name)
		r.text("value", p.Value)
	})
}

// labelsAt is fn_listextendedproperty. A NULL for the property, or for the last level's name, stands for all.
func labelsAt(s *session.Session, r session.Request) (*rows.Source, error) {
	bound, err := history.Bind(r, "NAME TYPE0 NAME0 TYPE1 NAME1 TYPE2 NAME2")
	if err != nil {
		return nil, err
	}
	var args []string
	for parameter := range strings.FieldsSeq("TYPE0 NAME0 TYPE1 NAME1 TYPE2 NAME2") {
		args = append(args, bound.Text(parameter))
	}
	in, wanted := newInventory(context.Background(), s), levelsOf(args)
	fits := func(name, pattern string) bool { return pattern == "" || strings.EqualFold(name, pattern) }
	isAt := func(level, want [2]string) bool { return level[0] == want[0] && fits(level[1], want[1]) }
	chosen := slices.DeleteFunc(in.labels(), func(l label) bool {
		return !fits(l.Name, bound.Text("NAME")) || !slices.EqualFunc(l.Levels, wanted, isAt)
	})
	found := list(in, chosen, label{}, func(r *row, l label) {
		var last [2]string
		if len(l.Levels) > 0 {
			last = l.Levels[len(l.Levels)-1]
		}
		r.optionalText("objtype", last[0])
		r.optionalText("objname", last[1])
		r.text("name", l.Name)
		r.text("value", l.Value)
	})
	return rows.Of(found.columns, found.data), in.err
}
