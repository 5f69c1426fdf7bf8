package run

import (
	"context"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/executor/sqlite/sink"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/expr"
	"copyinto/planner/query"
	"copyinto/planner/value"
)

var (
	errHoldsNulls = &diag.Kind{
		Text: "column {1} of table {2} holds NULL",
		TSQL: diag.TSQL{Number: 515, Level: 16, State: 2, Text: "Cannot insert the value NULL into column '{1}', table '{2}'; column does not allow nulls. UPDATE fails."},
	}
	errNeedsDefault = &diag.Kind{
		Text: "column {1} is NOT NULL and table {2} has rows, so it needs a default",
		Snowflake: diag.Snowflake{
			Code: 2200, State: "22023",
			Text: "SQL compilation error: Non-nullable column '{1}' " +
				"cannot be added to non-empty table '{2}' unless it has a non-null default value.",
		},
		TSQL: diag.TSQL{Number: 4901, Level: 16, State: 1, Text: "ALTER TABLE only allows columns to be added that can contain nulls, or have a DEFAULT definition specified, " +
			"or the column being added is an identity or timestamp column, or alternatively if none of the previous conditions are satisfied the table must be empty " +
			"to allow addition of this column. Column '{1}' cannot be added to non-empty table '{2}' because it does not satisfy these conditions."},
	}
	errHoldsDuplicates = &diag.Kind{
		Text: "table {1} holds key ({3}) more than once, so it cannot have {2}",
		TSQL: diag.TSQL{Number: 1505, Level: 16, State: 1,
			Text: "The CREATE UNIQUE INDEX statement terminated because a duplicate key was found " +
				"for the object name '{1}' and the index name '{2}'. The duplicate key value is ({3})."},
	}
)

// verifyNotNull checks the named columns of t, which old describes as it was.
func verifyNotNull(ctx context.Context, s *session.Session, old, t *catalog.Table, columns []string) error {
	for _, i := range t.Positions(columns) {
		name := t.Columns[i].Name
		if t.Columns[i].Persisted {
			continue
		}
		null, err := s.DB.Row(ctx, "SELECT 1 FROM "+t.SQL()+" WHERE "+catalog.Quote(t.Columns[i].Storage)+" IS NULL")
		switch {
		case err != nil:
			return err
		case null == nil:
		case old.Column(old.Dialect, name) < 0:
			return errNeedsDefault.New(name, t.Name.Object)
		default:
			return errHoldsNulls.New(name, t.NameIn(s.Scope.Settings.Dialect).String())
		}
	}
	return nil
}

// verifyPersisted computes, for every row, the columns that are persisted in t and were not in old.
func verifyPersisted(ctx context.Context, s *session.Session, old, t *catalog.Table) error {
	for _, column := range t.Columns {
		was := old.Column(old.Dialect, column.Name)
		if !column.Persisted || was >= 0 && old.Columns[was].Persisted {
			continue
		}
		bound, err := query.Stored(s.Scope, t, column.Computed)
		if err != nil {
			return err
		}
		compute := expr.Compile(bound)
		err = s.DB.EachRow(ctx, t, func(row []value.Value) error {
			v, err := compute(row)
			if err == nil && column.NotNull && v.IsNull() {
				return errHoldsNulls.New(column.Name, t.NameIn(s.Scope.Settings.Dialect).String())
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func duplicateIn(
	ctx context.Context, s *session.Session, t *catalog.Table, c *catalog.Constraint,
) (key string, found bool, err error) {
	if !c.Computed {
		return sink.Duplicate(ctx, s.DB, t, c)
	}
	row, err := load.Repeating(ctx, s, t, c)
	if row == nil {
		return "", false, err
	}
	return sink.KeyText(t, c, row), true, nil
}

func verifyKeys(ctx context.Context, s *session.Session, t *catalog.Table, constraints []catalog.Constraint) error {
	for _, c := range constraints {
		if !c.Kind.IsKey() || !c.Enforced && !c.Computed {
			continue
		}
		key, found, err := duplicateIn(ctx, s, t, &c)
		switch name := t.NameIn(s.Scope.Settings.Dialect).InDatabase(); {
		case err != nil:
			return err
		case found && c.Kind == catalog.UniqueIndex:
			return errHoldsDuplicates.New(name, c.Name, key)
		case found:
			return ddl.NotCreated(errHoldsDuplicates.New(name, c.Name, key))
		}
	}
	return nil
}

// verifyConditions checks the rows against foreign keys and CHECKs.
func verifyConditions(
	ctx context.Context, s *session.Session, t *catalog.Table, constraints []catalog.Constraint,
) (err error) {
	const verb = "ALTER TABLE"
	for _, c := range constraints {
		switch c.Kind {
		case catalog.ForeignKey:
			err = sink.VerifyForeignKey(ctx, s.DB, t, &c, verb)
		case catalog.Check:
			err = verifyCheck(ctx, s, t, &c, verb)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func verifyCheck(ctx context.Context, s *session.Session, t *catalog.Table, c *catalog.Constraint, verb string) error {
	return eachBreach(ctx, s, t, c, func([]value.Value) error { return sink.CheckConflict(t, c, verb) })
}

// eachBreach visits the rows for which a CHECK is false.
func eachBreach(
	ctx context.Context, s *session.Session, t *catalog.Table, c *catalog.Constraint, visit func([]value.Value) error,
) error {
	bound, err := query.Stored(s.Scope, t, c.Condition)
	if err != nil {
		return err
	}
	holds := expr.Compile(bound)
	return s.DB.EachRow(ctx, t, func(row []value.Value) error {
		verdict, err := holds(row)
		if err != nil || verdict.IsNull() || verdict.IsTrue() {
			return err
		}
		return visit(row)
	})
}
