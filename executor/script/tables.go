package script

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"copyinto/executor/session"
	"copyinto/executor/sqlite/sink"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Table variables are temporary tables that belong to one frame.

func (in *Interpreter) declareTable(ctx context.Context, d *grammar.Declaration) error {
	name := &grammar.Name{Parts: []grammar.Ident{d.Name.Ident}}
	if err := in.dropTableVariable(d.Name.Text); err != nil { // the shell may declare one again
		return err
	}
	in.frame.hasTables = true
	_, err := in.runner.Run(ctx, &grammar.CreateTable{
		Creation: grammar.Creation{Kind: "TABLE", Name: name}, TableElements: *d.Table,
	})
	return err
}

func (in *Interpreter) dropTableVariable(name string) error {
	full, err := in.s.Scope.Qualify(catalog.TableKind, name)
	if table := in.s.Scope.FindTable(full); err == nil && table != nil {
		return in.dropTable(table)
	}
	return err
}

func (in *Interpreter) dropTable(table *catalog.Table) error {
	return in.s.DB.Atomic(func() error { return in.s.DB.DropTable(table) })
}

func (in *Interpreter) tableVariables() []*catalog.Table {
	return slices.DeleteFunc(in.s.Scope.Catalog.AllTables(), func(t *catalog.Table) bool { return !t.IsVariable() })
}

func (in *Interpreter) dropTableVariables() (err error) {
	if in.frame.hasTables {
		for _, table := range in.tableVariables() {
			err = errors.Join(err, in.dropTable(table))
		}
	}
	return err
}

// spool makes a table variable of a source's rows, and counts them.
func (in *Interpreter) spool(ctx context.Context, name string, source *rows.Source) (count int64, err error) {
	table := &catalog.Table{Dialect: in.dialect(), Temporary: true, Frame: in.s.Scope.Frame}
	if table.Name, err = in.s.Scope.Qualify(catalog.TableKind, name); err != nil {
		return 0, err
	}
	for _, column := range source.Columns {
		table.Columns = append(table.Columns, catalog.Column{Name: column.Name, Type: column.Type})
	}
	err = in.s.DB.Atomic(func() error {
		if err := in.s.DB.CreateTable(table); err != nil {
			return err
		}
		count, err = in.fill(ctx, table, source)
		return err
	})
	return count, err
}

func (in *Interpreter) fill(ctx context.Context, table *catalog.Table, source *rows.Source) (int64, error) {
	const batchBytes = 1 << 20
	out, err := sink.Open(in.s.DB, table, sink.Options{})
	if err != nil {
		return 0, err
	}
	defer out.Close()
	batch := sink.NewBatch(table)
	write := func() error {
		_, violation, err := out.Write(ctx, batch, 0, batch.Len())
		batch.Reset()
		if violation != nil {
			return violation.Err
		}
		return err
	}
	cursor, err := source.Open(ctx)
	if err != nil {
		return 0, err
	}
	err = rows.Each(cursor, func(row []value.Value) error {
		batch.Append(row)
		if batch.Size() < batchBytes {
			return nil
		}
		return write()
	})
	if err == nil {
		err = write()
	}
	if err == nil {
		err = out.Flush(ctx)
	}
	return out.Written(), err
}

// keepingTableVariables runs a rollback, which on the server does not touch them.
func (in *Interpreter) keepingTableVariables(ctx context.Context, rollBack func() error) error {
	tables := in.tableVariables()
	kept := make([][][]value.Value, len(tables))
	for i, table := range tables {
		err := in.s.DB.EachRow(ctx, table, func(row []value.Value) error {
			kept[i] = append(kept[i], rows.Clone(row))
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := rollBack(); err != nil {
		return err
	}
	in.doomed = in.doomed && in.s.DB.InTransaction()
	for _, table := range in.tableVariables() { // some are back from frames that have ended
		if err := in.dropTable(table); err != nil {
			return err
		}
	}
	for i, table := range tables {
		err := in.s.DB.Atomic(func() error {
			again := table.Clone()
			if err := in.s.DB.CreateTable(again); err != nil {
				return err
			}
			_, err := in.fill(ctx, again, rows.Of(nil, kept[i]))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// insertExec is INSERT ... EXEC, which inserts every result set of a procedure or a string.
func (in *Interpreter) insertExec(ctx context.Context, stmt *grammar.Insert) (*session.Result, error) {
	var sets []*resultSet
	outer := in.collect
	in.collect = func(result *session.Result) (int64, error) {
		set, err := collect(result)
		sets = append(sets, set)
		return int64(len(set.data)), err
	}
	result, err := in.execute(ctx, stmt.Exec)
	if err == nil && result != nil {
		err = in.deliver(result)
	}
	in.collect, in.frame.statement = outer, stmt
	if err != nil {
		return nil, err
	}
	in.beginStatement(stmt)
	total := &session.Result{Counted: true}
	err = in.s.DB.Atomic(func() error {
		for _, set := range sets {
			inserted, err := in.insertRows(ctx, *stmt, set)
			if err != nil {
				return err
			}
			total.Affected += inserted
		}
		return nil
	})
	in.rowCount = total.Affected
	return total, err
}

func (in *Interpreter) insertRows(ctx context.Context, insert grammar.Insert, set *resultSet) (int64, error) {
	const name = "@(result)"
	columns := slices.Clone(set.columns)
	for i := range columns {
		columns[i].Name = "c" + strconv.Itoa(i+1)
	}
	if _, err := in.spool(ctx, name, rows.Of(columns, set.data)); err != nil {
		return 0, err
	}
	from := &grammar.From{Table: &grammar.TableRef{Source: &grammar.Name{Parts: []grammar.Ident{{Text: name}}}}}
	insert.Exec = nil
	insert.Query = &grammar.Query{
		Body: &grammar.Select{Items: []*grammar.SelectItem{{X: &grammar.Star{}}}, From: []*grammar.From{from}},
	}
	result, err := in.runner.Run(ctx, &insert)
	if err != nil {
		return 0, err
	}
	if err := discard(result); err != nil {
		return 0, err
	}
	return result.Affected, in.dropTableVariable(name)
}
