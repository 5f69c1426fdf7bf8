package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"copyinto/executor"
)

var families = flag.Int("families", 30, "how many families of tables TestMergeCascades draws")

// key is a row of the model: a parent's id, and in the two tables below it a number too. Zero stands for NULL.
type key struct{ id, n int }

// level is one of three tables, each of which refers to the one before.
type level struct {
	name               string
	rows               []key
	onDelete, onUpdate string
}

// fates holds the new key of each row that changes. A row that is deleted has nil.
type fates map[key]*key

// follow applies the actions to the rows whose parents change. It returns the rows, and their own fates.
func (l level) follow(parents fates, parentOf func(key) key, adopt func(child, parent key) key) ([]key, fates) {
	var after []key
	own := fates{}
	for _, row := range l.rows {
		parent, changed := parents[parentOf(row)]
		action, now := l.onUpdate, row
		if parent == nil {
			action = l.onDelete
		}
		switch {
		case !changed || row.id == 0 || action == "NO ACTION":
		case action == "SET NULL":
			now = adopt(row, key{})
		case parent == nil:
			own[row] = nil
			continue
		default:
			now = adopt(row, *parent)
		}
		if now != row {
			own[row] = &now
		}
		after = append(after, now)
	}
	return after, own
}

func idOf(row key) key { return key{id: row.id} }

func whole(row key) key { return row }

func hasRepeats(rows []key) bool {
	seen := map[key]bool{}
	for _, row := range rows {
		seen[row] = true
	}
	return len(seen) < len(rows)
}

func hasOrphans(children, parents []key, parentOf func(key) key) bool {
	return slices.ContainsFunc(children, func(row key) bool {
		return row.id != 0 && !slices.Contains(parents, parentOf(row))
	})
}

// merge changes the model as one statement would, and reports whether the outcome keeps every constraint.
func merge(family *[3]level, changes fates, inserted []key) bool {
	parents := slices.Clone(inserted)
	for _, row := range family[0].rows {
		switch now, changed := changes[row]; {
		case !changed:
			parents = append(parents, row)
		case now != nil:
			parents = append(parents, *now)
		}
	}
	children, theirs := family[1].follow(changes, idOf, func(child, parent key) key { return key{parent.id, child.n} })
	grandchildren, _ := family[2].follow(theirs, whole, func(_, parent key) key { return parent })
	if hasRepeats(parents) || hasRepeats(children) || hasOrphans(children, parents, idOf) ||
		hasOrphans(grandchildren, children, whole) {
		return false
	}
	family[0].rows, family[1].rows, family[2].rows = parents, children, grandchildren
	return true
}

const highestID = 7

// drawMerge gives each of some ids a deletion, a new id or an insertion.
func drawMerge(r *rand.Rand, parents []key) (source []string, changes fates, inserted []key) {
	changes = fates{}
	targets := r.Perm(highestID)
	for i, old := range r.Perm(highestID)[:1+r.IntN(highestID)] {
		from, to, deletes := key{id: old + 1}, key{id: targets[i] + 1}, r.IntN(4) == 0
		source = append(source, fmt.Sprintf("(%d, %d, '%t')", from.id, to.id, deletes))
		switch {
		case !slices.Contains(parents, from):
			inserted = append(inserted, to)
		case deletes:
			changes[from] = nil
		case to != from:
			changes[from] = &to
		}
	}
	return source, changes, inserted
}

// restock gives every parent children, and every child a child.
func restock(c *connection, r *rand.Rand, family *[3]level) {
	for _, parent := range family[0].rows {
		child := key{parent.id, 1 + r.IntN(2)}
		if slices.Contains(family[1].rows, child) || r.IntN(3) == 0 {
			continue
		}
		family[1].rows = append(family[1].rows, child)
		c.run(fmt.Sprintf("INSERT c VALUES (%d, %d)", child.id, child.n))
		if r.IntN(2) == 0 {
			family[2].rows = append(family[2].rows, child)
			c.run(fmt.Sprintf("INSERT g VALUES (%d, %d)", child.id, child.n))
		}
	}
}

func (l level) expectIn(c *connection) {
	var want []string
	for _, row := range l.rows {
		want = append(want, fmt.Sprint(row.id, ":", row.n))
	}
	slices.Sort(want)
	c.printed = nil
	rows := "SELECT CONCAT(ISNULL(id, 0), ':', ISNULL(n, 0)) AS k FROM " + l.name
	c.run("DECLARE @v VARCHAR(MAX) = (SELECT STRING_AGG(k, ' ') WITHIN GROUP (ORDER BY k) FROM (" + rows + ") x) PRINT @v")
	if got := strings.Join(c.printed, ""); got != strings.Join(want, " ") {
		c.t.Errorf("%s holds %q, want %q", l.name, got, want)
	}
}

func TestMergeCascades(t *testing.T) {
	actions := []string{"CASCADE", "CASCADE", "CASCADE", "SET NULL", "NO ACTION"}
	outcomes := map[bool]int{}
	for seed := range uint64(*families) {
		r := rand.New(rand.NewPCG(seed, 4))
		family := [3]level{{name: "p"}, {name: "c"}, {name: "g"}}
		for i := range family {
			family[i].onDelete, family[i].onUpdate = actions[r.IntN(len(actions))], actions[r.IntN(len(actions))]
		}
		c := connectTSQL(t, "")
		c.session.Tuning.SpoolChanges = r.IntN(2) == 0
		c.run(fmt.Sprintf(`CREATE TABLE p (id %[1]s PRIMARY KEY, n INT)
			CREATE TABLE c (id %[1]s REFERENCES p ON DELETE %[2]s ON UPDATE %[3]s, n INT, UNIQUE (id, n))
			CREATE TABLE g (id %[1]s, n INT, FOREIGN KEY (id, n) REFERENCES c (id, n) ON DELETE %[4]s ON UPDATE %[5]s)`,
			[]string{"INT", "VARCHAR(9)", "DECIMAL(5)"}[r.IntN(3)], family[1].onDelete, family[1].onUpdate,
			family[2].onDelete, family[2].onUpdate))
		for range 15 {
			source, changes, inserted := drawMerge(r, family[0].rows)
			sql := "MERGE p USING (VALUES " + strings.Join(source, ", ") + `) s (old, new, deletes) ON p.id = s.old
				WHEN MATCHED AND deletes = 'true' THEN DELETE WHEN MATCHED THEN UPDATE SET id = new
				WHEN NOT MATCHED THEN INSERT (id) VALUES (new);`
			before := fmt.Sprint(family)
			holds := merge(&family, changes, inserted)
			outcomes[holds]++
			if err := c.session.Run(t.Context(), executor.SQL(sql), nil, c); (err == nil) != holds {
				t.Errorf("the constraints hold: %t, but the error is %v", holds, err)
			}
			for _, l := range family {
				l.expectIn(c)
			}
			if t.Failed() {
				t.Fatalf("seed %d, from %s:\n%s", seed, before, sql)
			}
			restock(c, r, &family)
		}
	}
	if min(outcomes[true], outcomes[false]) < *families {
		t.Errorf("too few of one outcome to tell: %v", outcomes)
	}
	t.Logf("%d statements succeeded and %d failed", outcomes[true], outcomes[false])
}
