package load

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/sink"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/expr"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// CheckComputedKeys checks, after a write, the keys that no index of SQLite's can serve. It reads the table through
// once for each, until the table has been written so often that the connection has an index of its own.
func CheckComputedKeys(ctx context.Context, s *session.Session, t *catalog.Table) error {
	if !slices.ContainsFunc(t.Constraints, isComputedKey) {
		return nil
	}
	ids, isIndexed := s.DB.ClashingRows(t, s.Scope.Settings)
	if isIndexed && ids == nil {
		return nil
	}
	var keys []*computedKey
	for i, c := range t.Constraints {
		if !isComputedKey(c) {
			continue
		}
		key, err := bindComputedKey(s, t, &t.Constraints[i])
		if err != nil {
			return err
		}
		row, err := key.repeating(ctx, s.DB, ids)
		if err != nil {
			return err
		}
		if row != nil {
			return sink.RepeatedKey(t, &t.Constraints[i], row)
		}
		keys = append(keys, key)
	}
	if isIndexed || slices.ContainsFunc(keys, (*computedKey).mayDrift) {
		return nil
	}
	return s.DB.NoteKeyScan(ctx, t, hasherOf(s, t, keys))
}

func isComputedKey(c catalog.Constraint) bool { return c.Computed && !c.Disabled }

// Repeating gives the first row that repeats an earlier one's key, with its computed values, or nil.
func Repeating(
	ctx context.Context, s *session.Session, t *catalog.Table, c *catalog.Constraint,
) ([]value.Value, error) {
	key, err := bindComputedKey(s, t, c)
	if err != nil {
		return nil, err
	}
	return key.repeating(ctx, s.DB, nil)
}

// computedKey is a key that has a computed column.
type computedKey struct {
	table *catalog.Table
	// image computes all of a row's columns from the stored ones, and columns are the key's among them.
	image   []expr.Expr
	columns []int
	of      query.RowKey
}

func bindComputedKey(s *session.Session, t *catalog.Table, c *catalog.Constraint) (k *computedKey, err error) {
	k = &computedKey{table: t, columns: t.Positions(c.Columns)}
	if k.image, err = dml.Image(s.Scope, t); err != nil {
		return nil, err
	}
	k.of, err = query.KeyOf(s.Scope, k.image, k.columns)
	return k, err
}

// repeating is Repeating among the rows with these ids, or with none among all.
func (k *computedKey) repeating(ctx context.Context, db *sqlite.DB, ids []int64) (row []value.Value, err error) {
	taken := map[xxh3.Uint128]bool{}
	visit := func(stored []value.Value) error {
		key, err := k.of(stored)
		hash := xxh3.HashString128(key)
		if err == nil && taken[hash] && row == nil {
			row, err = expr.CompileRow(k.image)(rows.Clone(stored))
		}
		taken[hash] = true
		return err
	}
	if ids == nil {
		err = db.EachRow(ctx, k.table, visit)
	} else {
		err = db.EachRowOf(ctx, k.table, ids, visit)
	}
	return row, err
}

// mayDrift reports whether a row's key could change while the row does not.
func (k *computedKey) mayDrift() bool {
	return slices.ContainsFunc(k.columns, func(column int) bool {
		return expr.Any(k.image[column], func(node expr.Expr) bool {
			call, ok := node.(*expr.Call)
			return ok && (call.Body != nil || call.Func.Volatile)
		})
	})
}

func (k *computedKey) reads(stored int) bool {
	return slices.ContainsFunc(k.columns, func(column int) bool { return reads(k.image[column], stored) })
}

func hasherOf(s *session.Session, t *catalog.Table, keys []*computedKey) sqlite.KeyHasher {
	hasher := sqlite.KeyHasher{Settings: s.Scope.Settings}
	for _, column := range sqlite.StoredColumns(t) {
		if slices.ContainsFunc(keys, func(k *computedKey) bool { return k.reads(column) }) {
			hasher.Columns = append(hasher.Columns, column)
		}
	}
	hashes := make([]uint64, len(keys))
	hasher.Hash = func(row []value.Value) ([]uint64, error) {
		for i, k := range keys {
			key, err := k.of(row)
			if err != nil {
				return nil, err
			}
			hashes[i] = xxh3.HashStringSeed(key, uint64(i))
		}
		return hashes, nil
	}
	return hasher
}
