package tsql

import (
	"slices"
	"strconv"

	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
)

// fileColumns are the columns that a plan's files have by themselves.
func (pl *Planner) fileColumns(p *plan.Load) ([]plan.Column, error) {
	bare := *p
	bare.Target, bare.Fields, bare.Columns = nil, nil, nil
	err := pl.Files.Describe(&bare)
	return bare.Columns, err
}

// nameParquetFields finds the names of the Parquet columns that the plan picks by number.
func (pl *Planner) nameParquetFields(p *plan.Load) error {
	isByNumber := func(f plan.Field) bool { return f.Position > 0 }
	if p.Format.Type != plan.Parquet || !slices.ContainsFunc(p.Fields, isByNumber) {
		return nil
	}
	columns, err := pl.fileColumns(p)
	if err != nil {
		return err
	}
	for i := range p.Fields {
		if field := &p.Fields[i]; field.Position > len(columns) {
			return errInvalid.New("the Parquet file has no column number " + strconv.Itoa(field.Position))
		} else if field.Position > 0 {
			field.Position, field.Name = 0, columns[field.Position-1].Name
		}
	}
	return nil
}

// newTarget is the table that AUTO_CREATE_TABLE would make.
func (pl *Planner) newTarget(p *plan.Load, name *grammar.Name) (*target, error) {
	columns, err := pl.fileColumns(p)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{Dialect: p.Dialect}
	if table.Name, err = pl.Scope.Qualify(catalog.TableKind, pl.Scope.Parts(name)...); err != nil {
		return nil, err
	}
	for _, c := range columns {
		table.Columns = append(table.Columns, catalog.Column{Name: c.Name, Type: c.Type})
	}
	return wholeTable(table), nil
}
