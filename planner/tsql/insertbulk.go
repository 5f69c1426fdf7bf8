package tsql

import (
	"copyinto/grammar"
	"copyinto/planner/dml"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/query"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// sentRows names a bulk copy where a load would name its file.
const sentRows = "<bulk copy>"

var insertBulk = &optionTable{Owner: "INSERT BULK", Errors: optionErrors, Entries: []entry{
	flag("KEEP_NULLS", "A NULL stays NULL, and does not take the column's default",
		func(o *options) *bool { return &o.keepNulls }),
	checkConstraintsOption, fireTriggersOption,
	tabLockOption, orderOption, rowsPerBatchOption, kilobytesPerBatchOption,
}}

// InsertBulk plans a driver's bulk copy. The first bad row fails it.
func (pl *Planner) InsertBulk(stmt *grammar.InsertBulk) (*plan.Load, error) {
	s := read(pl.Scope, plan.InsertBulk, tsqlDialect(pl.Scope), insertBulk, nil, stmt.With.All())
	if err := s.err(); err != nil {
		return nil, err
	}
	target, err := pl.target(stmt.Table, s.fireTriggers)
	if err != nil {
		return nil, err
	}
	p := &plan.Load{
		Statement: s.kind, Dialect: s.dialect, Settings: pl.Scope.Settings, Options: s.written.Options,
		Input:  plan.Input{Locations: []plan.Location{{URL: plan.ParseURL(sentRows)}}},
		Format: plan.Format{Type: plan.BulkCopy},
	}
	target.attach(p)
	p.Policy.FireTriggers, p.Policy.SkipChecks = s.fireTriggers, !s.checkConstraints && !p.Target.Adopted
	p.Hazards = fault.HazardsOf(fault.UTF8InCodePage, fault.UncheckedConstraints)
	for _, sent := range stmt.Columns {
		if err := pl.bindSentColumn(s, p, target, sent); err != nil {
			return nil, query.At(err, sent)
		}
	}
	return p, nil
}

// bindSentColumn needs no option to keep an identity: the client lists the column, or leaves it out.
func (pl *Planner) bindSentColumn(s *statement, p *plan.Load, target *target, sent *grammar.SentColumn) error {
	index := target.column(s.dialect, sent.Name.Text)
	if index < 0 {
		return errNoColumn.New(sent.Name.Text)
	}
	column, bound := &p.Target.Columns[index], &p.Columns[index]
	switch {
	case column.IsDerived():
		return dml.ErrComputed.New(column.Name)
	case bound.Value != nil:
		return dml.ErrRepeatedColumn.New(column.Name)
	}
	collation := ""
	if sent.Collation != nil {
		collation = sent.Collation.Text
	}
	declared, err := pl.Scope.ResolveType(sent.Type, collation)
	if err != nil {
		return err
	}
	if _, err := convert.Cast(declared, column.Type, convert.Assign, p.Settings); err != nil {
		return err
	}
	slot := addField(p, column.Name, plan.Field{Name: column.Name, Type: column.Type, NotNull: sent.NotNull})
	if column.Type != types.RowVersion {
		bound.Value, bound.DefaultWhenNull = slot, column.Default != "" && !s.keepNulls
	}
	return nil
}
