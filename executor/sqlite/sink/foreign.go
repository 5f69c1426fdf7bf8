package sink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// foreignKey is an enforced foreign key, with its index among the child's constraints.
//
// Within one statement rows may refer to each other in any order. So triggers log the keys that
// children gain and that parents lose, in two temporary tables, and the logs are settled at the end.
type foreignKey struct {
	*catalog.Constraint
	index         int
	child, parent *catalog.Table
	orphanSQL     string
}

func (k foreignKey) isRecursive() bool { return k.child.ID == k.parent.ID }

// parentKey is the parent's key whose index finds the referenced columns.
func (k foreignKey) parentKey() *catalog.Constraint {
	return cmp.Or(k.parent.KeyOn(k.ReferencedColumns), &catalog.Constraint{})
}

// isOrphan is true when the values, none of them NULL, are the key of no parent.
func (k foreignKey) isOrphan(values []string) string {
	parent := lookup{k.parent, k.parentKey(), k.ReferencedColumns, values}
	return joined(values, "%s IS NOT NULL", " AND ") + " AND NOT " + parent.exists()
}

func (k foreignKey) folds(values []string) []string {
	return folds(k.parent, k.ReferencedColumns, values)
}

func (k foreignKey) logName(side string) string {
	return fmt.Sprintf("%s_%d_%d", sqlite.OwnName(side, k.child), k.index, len(k.Columns))
}

// childLog has the columns new1, new2, ...; parentLog has old1, ... folded, then new1, ... and deleted.
func (k foreignKey) childLog() string  { return k.logName("gained") }
func (k foreignKey) parentLog() string { return k.logName("lost") }

func (k foreignKey) logColumns(prefix string) []string { return numbered(prefix, len(k.Columns)) }

// provide makes the functions and the logs that the key's triggers use.
func (k foreignKey) provide(db *sqlite.DB) error {
	if err := provideFolding(db, k.parent, k.ReferencedColumns); err != nil {
		return err
	}
	olds, news := list(k.logColumns("old")), list(k.logColumns("new"))
	for _, sql := range []string{
		"CREATE TABLE IF NOT EXISTS temp." + k.childLog() + " (" + news + ")",
		"CREATE TABLE IF NOT EXISTS temp." + k.parentLog() + " (" + olds + ", " + news + ", deleted)",
	} {
		if err := db.Do(context.Background(), sql); err != nil {
			return err
		}
	}
	return nil
}

// logChild is the trigger statement that logs a child's new key, if it has no parent yet.
func (k foreignKey) logChild() string {
	values := operands(k.child, "NEW.", k.Columns)
	return "INSERT INTO " + k.childLog() + " SELECT " + list(values) + " WHERE " + k.isOrphan(values) + "; "
}

func (k foreignKey) childTriggers(into sqlite.Triggers) {
	columns := list(operands(k.child, "", k.Columns))
	into[k.childLog()] = "AFTER UPDATE OF " + columns + " ON " + k.child.SQL() + " BEGIN " + k.logChild() + "END"
}

func (k foreignKey) parentTriggers(into sqlite.Triggers) {
	olds, news := operands(k.parent, "OLD.", k.ReferencedColumns), operands(k.parent, "NEW.", k.ReferencedColumns)
	on, log := " ON "+k.parent.SQL(), " BEGIN INSERT INTO "+k.parentLog()+" VALUES ("+list(k.folds(olds))+", "
	into[k.parentLog()+"_delete"] = "AFTER DELETE" + on + log + list(olds) + ", 1); END"
	into[k.parentLog()+"_update"] = "AFTER UPDATE OF " + list(operands(k.parent, "", k.ReferencedColumns)) + on +
		" WHEN (" + list(olds) + ") IS NOT (" + list(news) + ")" + log + list(news) + ", 0); END"
}

// checkChildren fails if a logged child has no parent, and empties the log.
func (k foreignKey) checkChildren(ctx context.Context, db *sqlite.DB, verb string) error {
	values := k.logColumns("log.new")
	orphan, err := db.Row(ctx, "SELECT "+list(values)+" FROM temp."+k.childLog()+" log WHERE "+k.isOrphan(values))
	switch {
	case err != nil:
		return err
	case orphan != nil:
		return k.noParent(verb, showKey(k.child, k.Columns, orphan))
	}
	return db.Do(ctx, "DELETE FROM temp."+k.childLog())
}

// refersToLost is true for the children of the logged parents that meet a condition.
func (k foreignKey) refersToLost(condition string) string {
	childKey := list(k.folds(operands(k.child, "child.", k.Columns)))
	lostKeys := "SELECT " + list(k.logColumns("+old")) + " FROM temp." + k.parentLog() + " WHERE " + condition
	return k.seekChildren(condition) + "(" + childKey + ") IN (" + lostKeys + ")"
}

// seekChildren starts a condition with a test that those children pass, and that an index of theirs serves.
// It is "" where there is no such index, or SQLite finds it by itself.
func (k foreignKey) seekChildren(condition string) string {
	index := k.childIndex()
	if index == nil {
		return ""
	}
	var equal, unsureParent, unsureChild []string
	olds, hasTerm := k.logColumns("log.old"), false
	for i, position := range k.child.Positions(k.Columns) {
		column := &k.child.Columns[position]
		found := "found." + catalog.Quote(column.Storage)
		term := k.child.KeyTerm(index, column, found)
		equal, hasTerm = append(equal, term+" = +"+olds[i]), hasTerm || term != found
		if column.Type.Collation.IgnoreCase {
			unsureParent = append(unsureParent, beyondASCII(olds[i]))
			unsureChild = append(unsureChild, beyondASCII(found))
		}
	}
	if !hasTerm {
		return ""
	}
	log := "(SELECT * FROM temp." + k.parentLog() + " WHERE " + condition + ") log"
	ids := func(parents string, tests []string, operator string) string {
		return "SELECT found." + catalog.RowID + " FROM " + parents + " CROSS JOIN " + k.child.SQL() + " found WHERE " +
			strings.Join(tests, operator)
	}
	candidates := ids(log, equal, " AND ")
	if unsureParent != nil { // the index ignores the case of ASCII letters only
		anyUnsure := "(SELECT 1 FROM " + log + " WHERE " + strings.Join(unsureParent, " OR ") + " LIMIT 1)"
		candidates += " UNION ALL " + ids(anyUnsure, unsureChild, " OR ")
	}
	return "child." + catalog.RowID + " IN (" + candidates + ") AND "
}

// childIndex returns an index that starts with the key's columns, and compares them as the parent's are folded.
func (k foreignKey) childIndex() *catalog.Constraint {
	own, parents := k.child.Positions(k.Columns), k.parent.Positions(k.ReferencedColumns)
	for i := range own {
		t := k.child.Columns[own[i]].Type
		if t.Collation != k.parent.Columns[parents[i]].Type.Collation || t.Collation.IgnoreAccents ||
			t.Kind == value.TimestampTZ || types.IsSQLVariant(t) || k.child.Adopted {
			return nil
		}
	}
	slices.Sort(own)
	for i := range k.child.Constraints {
		c := &k.child.Constraints[i]
		if !k.child.HasIndex(c) || c.Filter != nil || len(c.Columns) < len(own) {
			continue
		}
		leading := k.child.Positions(c.Columns[:len(own)])
		if slices.Equal(slices.Sorted(slices.Values(leading)), own) {
			return c
		}
	}
	return nil
}

// checkParents fails if a child is left without a parent that was logged after an entry, and takes those out of the
// log.
func (k foreignKey) checkParents(ctx context.Context, db *sqlite.DB, verb string, after int64) error {
	last, err := k.lastLogged(ctx, db)
	if err != nil || last == after {
		return err
	}
	values := operands(k.child, "child.", k.Columns)
	orphans := k.child.SQL() + " child WHERE " + k.refersToLost("rowid > ?1") + " AND " + k.isOrphan(values)
	orphan, err := db.Row(ctx, "SELECT "+list(values)+" FROM "+orphans, value.OfInt(after))
	switch {
	case err != nil:
		return err
	case orphan != nil:
		return k.referred(verb, showKey(k.child, k.Columns, orphan))
	}
	return db.Do(ctx, "DELETE FROM temp."+k.parentLog()+" WHERE rowid > ?1", value.OfInt(after))
}

func (k foreignKey) lastLogged(ctx context.Context, db *sqlite.DB) (int64, error) {
	last, err := db.Row(ctx, "SELECT max(rowid) FROM temp."+k.parentLog())
	if err != nil {
		return 0, err
	}
	return last[0].Int(), nil
}
