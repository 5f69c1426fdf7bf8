package script

import (
	"context"
	"errors"

	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/sink"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// tableVariables makes and drops table variables, which are temporary tables that belong to one frame.
type tableVariables struct {
	onSession
	// committed has the rows of each that no rollback can undo, by its ID, while VariableRewrites equals rewrites.
	committed map[int64]sqlite.Extent
	rewrites  int64
}

func (in *Interpreter) declareTable(ctx context.Context, d *grammar.Declaration) error {
	name := &grammar.Name{Parts: []grammar.Ident{d.Name.Ident}}
	if err := in.tables.dropNamed(d.Name.Text); err != nil { // the shell may declare one again
		return err
	}
	in.frame.hasTables = true
	_, err := in.runner.Run(ctx, &grammar.CreateTable{
		Creation: grammar.Creation{Kind: "TABLE", Name: name}, TableElements: *d.Table,
	})
	return err
}

// named returns the running frame's table variable of this name, or nil.
func (tv *tableVariables) named(name string) *catalog.Table {
	full, err := tv.s.Scope.Qualify(catalog.TableKind, name)
	if err != nil {
		return nil
	}
	return tv.s.Scope.FindTable(full)
}

func (tv *tableVariables) dropNamed(name string) error {
	if table := tv.named(name); table != nil {
		return tv.drop(table)
	}
	return nil
}

func (tv *tableVariables) drop(table *catalog.Table) error {
	return tv.s.DB.Atomic(func() error { return tv.s.DB.DropTable(table) })
}

func (tv *tableVariables) all() []*catalog.Table {
	return tv.s.Scope.Catalog.TablesThat((*catalog.Table).IsVariable)
}

func (tv *tableVariables) dropAll(ending *frame) (err error) {
	if ending.hasTables {
		for _, table := range tv.all() {
			err = errors.Join(err, tv.drop(table))
		}
	}
	return err
}

// spool makes a table variable of a source's rows, and counts them.
func (tv *tableVariables) spool(ctx context.Context, name string, source *rows.Source) (count int64, err error) {
	table := &catalog.Table{Dialect: tv.dialect(), Temporary: true, Frame: tv.s.Scope.Frame}
	if table.Name, err = tv.s.Scope.Qualify(catalog.TableKind, name); err != nil {
		return 0, err
	}
	for _, column := range source.Columns {
		table.Columns = append(table.Columns, catalog.Column{Name: column.Name, Type: column.Type})
	}
	err = tv.s.DB.Atomic(func() error {
		if err := tv.s.DB.CreateTable(table); err != nil {
			return err
		}
		count, err = tv.fill(ctx, table, source)
		return err
	})
	return count, err
}

func (tv *tableVariables) fill(ctx context.Context, table *catalog.Table, source *rows.Source) (int64, error) {
	const batchBytes = 1 << 20
	out, err := sink.Open(tv.s.DB, table, sink.Options{})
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
