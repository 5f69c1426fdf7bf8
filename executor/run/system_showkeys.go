package run

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/catalog"
)

func showKeys(in *inventory, stmt *grammar.Show, kind catalog.ConstraintKind) (*session.Result, error) {
	relations, err := in.relationsIn(stmt)
	if err != nil {
		return nil, err
	}
	keys := ofKind(parts(ofKind(relations, catalog.TableKind)), catalog.Kind(kind))
	return list(in, keyColumns(keys), column{}, func(r *row, c column) {
		r.moment("created_on", c.of.created)
		showPlace(r, c.of)
		r.text("table_name", in.nameOfTable(c.of.parent).Object)
		r.text("column_name", c.Name)
		r.number("key_sequence", c.ordinal)
		r.text("constraint_name", c.of.name.Object)
	}).result(), nil
}

// reference is one column of a foreign key, with the column that it refers to.
type reference struct {
	column
	parentColumn string
}

// showReferences lists the foreign keys of some tables or, for EXPORTED KEYS, those that refer to them.
func showReferences(in *inventory, stmt *grammar.Show) (*session.Result, error) {
	relations, err := in.relationsIn(stmt)
	if err != nil {
		return nil, err
	}
	isListed := map[int64]bool{}
	for _, e := range relations {
		isListed[e.id] = true
	}
	var references []reference
	for _, c := range keyColumns(ofKind(parts(sorted(in.everywhere().tables())), catalog.Kind(catalog.ForeignKey))) {
		table := c.of.parent
		if stmt.Kind == "EXPORTED KEYS" {
			table = c.of.constraint.References
		}
		if isListed[table] && in.Scope.Catalog.Tables[c.of.constraint.References] != nil {
			references = append(references, reference{c, c.of.constraint.ReferencedColumns[c.ordinal-1]})
		}
	}
	blank := reference{column: column{of: entry{constraint: &catalog.Constraint{}}}}
	return list(in, references, blank, showReference).result(), nil
}

func showReference(r *row, ref reference) {
	side := func(prefix string, table int64, column string) {
		name := r.in.nameOfTable(table)
		r.text(prefix+"_database_name", name.Database)
		r.text(prefix+"_schema_name", name.Schema)
		r.text(prefix+"_table_name", name.Object)
		r.text(prefix+"_column_name", column)
	}
	key := ref.of.constraint
	r.moment("created_on", ref.of.created)
	side("pk", key.References, ref.parentColumn)
	side("fk", ref.of.parent, ref.Name)
	r.number("key_sequence", ref.ordinal)
	r.text("update_rule", cmp.Or(string(key.OnUpdate), "NO ACTION"))
	r.text("delete_rule", cmp.Or(string(key.OnDelete), "NO ACTION"))
	r.text("fk_name", key.Name)
	r.text("pk_name", r.in.referencedKey(key).Object)
}

// referencedKey names the key that a foreign key refers to, if there is one.
func (in *inventory) referencedKey(foreign *catalog.Constraint) catalog.Name {
	parent := in.Scope.Catalog.Tables[foreign.References]
	if parent == nil {
		return catalog.Name{}
	}
	for _, key := range parts([]entry{in.ofTable(parent)}) {
		if catalog.ConstraintKind(key.kind).IsKey() && slices.Equal(key.constraint.Columns, foreign.ReferencedColumns) {
			return key.name
		}
	}
	return catalog.Name{}
}

// showIndexes lists nothing: only hybrid tables have indexes, and there are none here.
func showIndexes(in *inventory, stmt *grammar.Show) (*session.Result, error) {
	_, err := in.relationsIn(stmt)
	return listNothing(in, "name is_unique columns included_columns table database_name schema_name"), err
}

// showGrants answers for a table or a view, so that a tool which compares grants goes on to make them all.
func showGrants(in *inventory, stmt *grammar.Show) (*session.Result, error) {
	if _, err := in.relation(stmt.Name); err != nil {
		return nil, err
	}
	in.Out.Note("grants are accepted and not kept, so none is listed")
	return listNothing(in, "privilege granted_on name granted_to grantee_name grant_option granted_by"), nil
}

func listNothing(in *inventory, columns string) *session.Result {
	return list(in, nil, entry{}, func(r *row, e entry) {
		r.moment("created_on", e.created)
		for name := range strings.FieldsSeq(columns) {
			r.text(name, "")
		}
	}).result()
}
