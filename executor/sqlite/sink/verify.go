package sink

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// Duplicate returns a key that rows of t repeat under constraint c, as the vendor shows it.
// If there is none, the table is ready for c to be enforced.
func Duplicate(
	ctx context.Context, db *sqlite.DB, t *catalog.Table, c *catalog.Constraint,
) (key string, found bool, err error) {
	if err := provideFolding(db, t, c.Columns); err != nil {
		return "", false, err
	}
	columns := operands(t, "", c.Columns)
	repeated, err := db.Row(ctx, "SELECT "+list(columns)+" FROM "+t.SQL()+" WHERE "+sqlite.FilterSQL(t, c, "")+
		" GROUP BY "+list(folds(t, c.Columns, columns))+" HAVING count(*) > 1")
	if repeated != nil {
		return showKey(t, c.Columns, repeated), true, err
	}
	if err != nil {
		return "", false, err
	}
	return "", false, noteSpellings(ctx, db, t, c, t.SQL())
}

// noteSpellings lists the spellings that a table with t's columns has in a key.
func noteSpellings(ctx context.Context, db *sqlite.DB, t *catalog.Table, c *catalog.Constraint, source string) error {
	err := provideFolding(db, t, c.Columns)
	for _, column := range foldedColumns(t, c) {
		if err == nil {
			operand := "source." + catalog.Quote(t.Columns[column].Storage)
			err = db.Do(ctx, noteSpelling(t, column, operand, " FROM "+source+" source"))
		}
	}
	return err
}

func verifyKeys(ctx context.Context, db *sqlite.DB, t *catalog.Table, keys []*catalog.Constraint) error {
	for _, c := range keys {
		key, found, err := Duplicate(ctx, db, t, c)
		if err != nil {
			return err
		}
		if found {
			return duplicate(t, c, key)
		}
	}
	return nil
}

// verifyKeysOf is verifyKeys for a table in which only the rows with these ids can be at fault.
func verifyKeysOf(
	ctx context.Context, db *sqlite.DB, t *catalog.Table, keys []*catalog.Constraint, ids []value.Value,
) error {
	const id = catalog.RowID
	listed := make([]string, len(ids))
	for i := range ids {
		listed[i] = strconv.FormatInt(ids[i].Int(), 10)
	}
	changed := "(SELECT " + id + " AS " + id + ", * FROM " + t.SQL() + " WHERE " + id + " IN (" + list(listed) + "))"
	for _, c := range keys {
		if len(foldedColumns(t, c)) == 0 {
			continue
		}
		if err := noteSpellings(ctx, db, t, c, changed); err != nil {
			return err
		}
		same := lookup{t, c, c.Columns, operands(t, "changed.", c.Columns)}
		repeated := same.query(true, "found."+id+" <> changed."+id)
		row, err := db.Row(ctx, "SELECT 1 FROM "+changed+" changed WHERE "+sqlite.FilterSQL(t, c, "changed.")+
			" AND "+repeated)
		if err != nil {
			return err
		}
		if row != nil {
			return verifyKeys(ctx, db, t, keys) // which words the failure
		}
	}
	return nil
}

// VerifyForeignKey fails, as the statement named by verb, if a row of t has no parent under constraint c.
func VerifyForeignKey(ctx context.Context, db *sqlite.DB, t *catalog.Table, c *catalog.Constraint, verb string) error {
	k := foreignKey{Constraint: c, child: t, parent: db.Catalog.Tables[c.References]}
	orphans, err := k.selectOrphans(db)
	if err != nil {
		return err
	}
	orphan, err := db.Row(ctx, orphans)
	if orphan == nil {
		return err
	}
	conflict := k.noParent(verb, showKey(t, c.Columns, orphan))
	conflict.After = nil
	return conflict
}

// EachOrphan visits the values in c's columns of each row of t that has no parent.
func EachOrphan(
	ctx context.Context, db *sqlite.DB, t *catalog.Table, c *catalog.Constraint, visit func([]value.Value) error,
) error {
	orphans, err := foreignKey{Constraint: c, child: t, parent: db.Catalog.Tables[c.References]}.selectOrphans(db)
	if err != nil {
		return err
	}
	return db.Each(ctx, orphans, visit)
}

// selectOrphans gives the SQL that finds the children with no parent, and provides the functions that it calls.
func (k foreignKey) selectOrphans(db *sqlite.DB) (string, error) {
	values := operands(k.child, "child.", k.Columns)
	sql := "SELECT " + list(values) + " FROM " + k.child.SQL() + " child WHERE " + k.isOrphan(values)
	return sql, provideFolding(db, k.parent, k.ReferencedColumns)
}

// Restructure gives the table with t's ID the columns and constraints of t. Columns that it
// had keep their values, and rows their ids unless a row key or the start of tracking gives them new ones.
func Restructure(ctx context.Context, db *sqlite.DB, t *catalog.Table) error {
	return db.Rebuild(ctx, t, func(from, to *catalog.Table) error { return CopyRows(ctx, db, from, to) })
}

// CopyRows fills an empty table with the values of the columns of the same name in another. It checks nothing.
func CopyRows(ctx context.Context, db *sqlite.DB, from, to *catalog.Table) error {
	var sources, targets []string
	if to.RowKey() < 0 && to.Tracking == 0 && !from.WithoutRowID {
		sources, targets = []string{catalog.RowID}, []string{catalog.RowID}
	}
	names := from.ColumnNames()
	for _, i := range sqlite.StoredColumns(to) {
		if source := slices.Index(names, to.Columns[i].Name); source >= 0 {
			sources = append(sources, from.Columns[source].SQL("source"))
			targets = append(targets, catalog.Quote(to.Columns[i].Storage))
		}
	}
	query := "SELECT " + list(sources) + " FROM " + from.SQL() + " source"
	return db.Do(ctx, "INSERT INTO "+to.SQL()+" ("+list(targets)+") "+query)
}
